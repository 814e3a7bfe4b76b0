/** The list with its search, and beside it the selected call or the costs. */
import type { CallStop } from '../../worker/protocol/call-feed';
import type { CostRow } from '../../worker/protocol/costs';
import { button, element, span } from '../elements';
import { Costs } from './costs';
import { type CallActions, Details } from './details';
import { Finder } from './finder';
import type { ListedCall } from './listed';
import { Timeline } from './timeline';
import { totalsOf } from './words';

export interface BrowserActions extends CallActions {
  /** The user has gone to this row. */
  choose(id: number): void;
  /** The page answers through `show`. */
  find(query: string): void;
}

export interface Shown {
  calls: ListedCall[];
  /** The calls that the search leaves. */
  found?: number[];
  stops?: CallStop[];
  samples?: CostRow;
  nowMs?: number;
}

export class CallBrowser {
  readonly root: HTMLElement;
  readonly timeline: Timeline;
  readonly details: Details;
  readonly finder: Finder;
  private readonly totals = span('totals');
  private readonly costs = new Costs((query) => this.finder.set(query));
  private readonly toggle = button('Costs', 'Costs by line and by model', () =>
    this.showCosts(!this.details.root.hidden),
  );
  private shown: Shown = { calls: [] };

  constructor(actions: BrowserActions) {
    this.details = new Details(actions);
    this.timeline = new Timeline((id) => actions.choose(id));
    this.finder = new Finder(
      (query) => actions.find(query),
      () => this.timeline.enter(),
    );
    const header = element('header', {}, this.finder.box, this.totals, this.toggle, this.finder.problem);
    const list = element('div', { className: 'timeline' }, header, this.timeline.root, this.timeline.legend);
    list.onkeydown = (event) => {
      if (event.key !== '/' || event.target === this.finder.box) return;
      event.preventDefault();
      this.finder.box.select();
      this.finder.box.focus();
    };
    this.root = element('main', {}, list, this.details.root, this.costs.root);
    this.showCosts(false);
  }

  show(shown: Shown): void {
    this.shown = shown;
    const { calls, found, stops = [], samples, nowMs = 0 } = shown;
    const ids = found && new Set(found);
    const left = ids ? calls.filter(({ id }) => ids.has(id)) : calls;
    this.totals.textContent = ids ? totalsOf(left, undefined, calls.length) : totalsOf(calls, samples);
    this.timeline.show(left, stops, nowMs);
    this.costs.show(calls, samples);
  }

  select(id: number): void {
    this.showCosts(false);
    this.timeline.select(id);
  }

  private showCosts(areShown: boolean): void {
    this.details.root.hidden = areShown;
    this.costs.root.hidden = !areShown;
    this.toggle.ariaPressed = String(areShown);
    this.costs.show(this.shown.calls, this.shown.samples);
  }
}
