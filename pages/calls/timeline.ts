/** A row for each call, grouped by lane. Only the rows in sight exist, so their number costs little. */
import { element, span } from '../elements';
import type { CallStop, CallSummary } from '../../worker/protocol/call-feed';
import { costText } from '../../worker/protocol/calls';
import type { ListedCall } from './listed';
import { Scale } from './scale';
import { changesOf, differenceOf, factsOf, nameOf, placeOf, timeText, tokensText } from './words';

/** As in the style sheet. */
const ROW_PX = 24;
const SPARE_ROWS = 5;
const MARKED_CUT_MS = 1000;
const LEGEND = { done: 'request', tool: 'tool', rejected: 'rejected', failed: 'failed', replayed: 'replayed' };

const percent = (share: number): string => `${share * 100}%`;
const laneOrder = new Intl.Collator('en', { numeric: true });

export class Timeline {
  private readonly content = element('div', { className: 'rows' });
  private readonly list = element('div', { role: 'listbox', ariaLabel: 'Model calls', tabIndex: 0 }, this.content);
  readonly legend = span(
    'legend',
    ...Object.entries(LEGEND).map(([style, word]) => span('key', span(`bar ${style}`), word)),
  );
  readonly root = this.list;
  selected: number | undefined;
  private calls: ListedCall[] = [];
  private stops: CallStop[] = [];
  private nowMs = 0;
  private scale = new Scale([]);

  constructor(private readonly choose: (id: number) => void) {
    const chooseRow = (index: number): void => {
      const call = this.calls[Math.max(0, Math.min(index, this.calls.length - 1))];
      if (call) choose(call.id);
    };
    this.list.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.list);
    // A row may be redrawn between a press and its release, and would then get no click.
    this.content.onpointerdown = ({ clientY, button }) => {
      // The other button opens a row's menu, which a stop would close.
      if (button !== 0) return;
      this.list.focus();
      chooseRow(Math.floor((clientY - this.content.getBoundingClientRect().top) / ROW_PX));
    };
    this.list.onkeydown = (event) => {
      const page = Math.floor(this.list.clientHeight / ROW_PX);
      const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
      const step = ({ ...steps, Enter: 0 } as Record<string, number>)[event.key];
      if (step === undefined) return;
      event.preventDefault();
      chooseRow(this.selectedRow + step);
    };
  }

  show(calls: ListedCall[], stops: CallStop[], nowMs: number): void {
    // Calls that wait for a lane come last.
    const lanes = [...new Set(calls.flatMap(({ lane }) => lane ?? []))].sort((a, b) => laneOrder.compare(a, b));
    const ranks = new Map<string | undefined, number>(lanes.map((lane, rank) => [lane, rank]));
    const rankOf = ({ lane }: CallSummary): number => ranks.get(lane) ?? lanes.length;
    this.calls = calls.toSorted((a, b) => rankOf(a) - rankOf(b) || a.id - b.id);
    this.stops = stops;
    this.nowMs = nowMs;
    this.scale = new Scale(
      calls.flatMap((call) => this.barsOf(call).map(({ from, to }): [number, number] => [from, to])),
    );
    this.content.style.height = `${calls.length * ROW_PX}px`;
    this.draw();
  }

  select(id: number | undefined): void {
    this.selected = id;
    const top = Math.max(0, this.selectedRow) * ROW_PX;
    this.list.scrollTop = Math.min(top, Math.max(this.list.scrollTop, top + ROW_PX - this.list.clientHeight));
    this.draw();
  }

  /** Takes the keyboard to the list, and to its first row unless another of them is selected. */
  enter(): void {
    this.list.focus();
    if (this.selectedRow < 0 && this.calls[0]) this.choose(this.calls[0].id);
  }

  private get selectedRow(): number {
    return this.calls.findIndex(({ id }) => id === this.selected);
  }

  /** A call that has begun and sent nothing has a mark at its start. */
  private barsOf({ spans, startedMs }: CallSummary): { from: number; to: number; style: string; title: string }[] {
    if (spans.length === 0 && startedMs !== undefined) {
      return [{ from: startedMs, to: startedMs, style: 'unsent', title: 'Nothing sent' }];
    }
    return spans.map(({ kind, name, outcome, startedMs: from, durationMs = Math.max(0, this.nowMs - from) }) => ({
      from,
      to: from + durationMs,
      style: `${kind} ${outcome}`,
      title: `${name}: ${outcome}, ${timeText(durationMs)}, from ${timeText(from)}`,
    }));
  }

  private draw(): void {
    const { list, calls } = this;
    const first = Math.max(0, Math.floor(list.scrollTop / ROW_PX) - SPARE_ROWS);
    const inSight = calls.slice(first, first + Math.ceil(list.clientHeight / ROW_PX) + 2 * SPARE_ROWS);
    const cuts = this.scale.cuts(MARKED_CUT_MS);
    const rows = inSight.map((call, offset) => this.rowOf(call, first + offset, cuts));
    const shown = [...this.content.children];
    // While only bars grow, the rows stay, and with them the pointer's hover and a screen reader's place.
    const isSameFrame =
      rows.length === shown.length && rows.every((row, at) => shown[at]?.cloneNode().isEqualNode(row.cloneNode()));
    if (isSameFrame) rows.forEach((row, at) => shown[at]?.replaceChildren(...row.children));
    else this.content.replaceChildren(...rows);
    list.setAttribute('aria-activedescendant', this.selected === undefined ? '' : `call-${this.selected}`);
  }

  private rowOf(call: ListedCall, index: number, cuts: ReturnType<Scale['cuts']>): HTMLElement {
    const { id, lane = 'no lane', state, usage, timeMs, answered, label, cost } = call;
    const stop = this.stops.find((each) => each.id === id);
    const opensLane = index === 0 || this.calls[index - 1]?.lane !== call.lane;
    const isTop = index === Math.round(this.list.scrollTop / ROW_PX);
    const mark = (className: string, title: string, from: number, to = from): HTMLElement => {
      const made = element('span', { className, title });
      Object.assign(made.style, { left: percent(from), width: percent(to - from) });
      return made;
    };
    const marks = [
      ...cuts.map(({ place, ms }) => mark('cut', `${timeText(ms)} with nothing in flight`, place)),
      ...this.barsOf(call).map(({ from, to, style, title }) =>
        mark(`bar ${style}`, title, this.scale.place(from), this.scale.place(to)),
      ),
    ];
    const [changes, difference] = [changesOf(call).join(', '), differenceOf(call)];
    const time = answered === 'replayed' ? answered : answered === 'debugger' ? 'set' : timeText(timeMs ?? 0);
    const status = stop ? 'stopped' : state;
    const row = element(
      'div',
      {
        id: `call-${id}`,
        className: opensLane ? 'row opens-lane' : 'row',
        role: 'option',
        ariaSelected: String(id === this.selected),
        ariaPosInSet: String(index + 1),
        ariaSetSize: String(this.calls.length),
        ariaLabel: [`Call ${id}`, nameOf(call), placeOf(call), lane, ...factsOf(call, stop), label]
          .filter(Boolean)
          .join(', '),
      },
      span('lane', (opensLane || isTop) && lane),
      element(
        'span',
        { className: 'name', title: [`${nameOf(call)}, ${placeOf(call)}`, label].filter(Boolean).join('\n') },
        span('id', `${id}`),
        difference && element('span', { className: 'flag differs', title: difference }, '≠'),
        changes && element('span', { className: 'flag changed', title: changes }, '✎'),
        nameOf(call),
        span('label', label),
      ),
      span('track', ...marks),
      span(`status ${status}`, status !== 'done' ? status : call.cut ? 'cut' : time),
      element(
        'span',
        { className: 'tokens', title: usage ? tokensText(usage) : '' },
        cost === undefined ? usage && `${usage.input_tokens ?? '?'} + ${usage.output_tokens ?? '?'}` : costText(cost),
      ),
    );
    row.dataset.vscodeContext = JSON.stringify({
      webviewSection: 'call',
      call: id,
      preventDefaultContextMenuItems: true,
    });
    row.style.top = `${index * ROW_PX}px`;
    return row;
  }
}
