/** Try again, for one call: the form, and the answers of each try side by side. */
import { EFFORTS } from '../../base/model-traits';
import type { CallDetails } from '../../worker/protocol/call-feed';
import { costText, counted } from '../../worker/protocol/calls';
import type { SampleArguments, SampleBody, SampleGroup } from '../../worker/protocol/samples';
import { button, type Child, element, span } from '../elements';
import { timeText } from './words';

/** Each rejects with a message for the user. */
export interface SampleActions {
  sample(args: SampleArguments): Promise<SampleBody>;
  cancel(id: number): void;
  take(id: number, group: number): Promise<unknown>;
}

const FIRST_COUNT = '5';
const OUTCOMES = { valid: 'valid', invalid: 'invalid', tools: 'calls a tool', failed: 'failed' };

const field = (label: string, control: HTMLElement, className = ''): HTMLElement =>
  element('label', { className }, span('facts', label), control);

export class Samples {
  readonly root: HTMLElement;
  private readonly count = element('input', { type: 'number', min: '1', value: FIRST_COUNT, ariaLabel: 'Count' });
  private readonly model: HTMLInputElement;
  private readonly effort = element(
    'select',
    { ariaLabel: 'Effort' },
    element('option', { value: '' }, 'the same'),
    ...EFFORTS.map((effort) => element('option', {}, effort)),
  );
  private readonly prompt: HTMLTextAreaElement;
  private readonly instructions: HTMLTextAreaElement;
  private readonly sender = element('button', { className: 'primary', onclick: () => void this.send() });
  private readonly canceller: HTMLElement;
  private readonly notice = element('span', { className: 'facts', role: 'status' });
  private readonly problem = element('p', { className: 'problem', role: 'alert' });
  private readonly results = element('div', {});
  /** The newest first. */
  private readonly tries: { body: SampleBody; differences: string[] }[] = [];
  private canTake = false;
  private estimates = 0;

  constructor(
    private readonly call: CallDetails,
    private readonly actions: SampleActions,
    private readonly copy: (text: string) => void,
  ) {
    const box = (ariaLabel: string, defaultValue = ''): HTMLTextAreaElement =>
      element('textarea', { ariaLabel, defaultValue, spellcheck: false });
    this.model = element('input', { ariaLabel: 'Model', placeholder: call.model, spellcheck: false });
    this.prompt = box('Prompt to try', call.prompt);
    this.instructions = box('Instructions to try', call.system);
    this.canceller = button('Cancel', 'Cancel the requests', () => actions.cancel(call.id), 'secondary');
    this.canceller.hidden = true;
    const form = element(
      'div',
      { className: 'form', oninput: () => this.describe(), onchange: () => void this.estimate() },
      field('Count', this.count, 'count'),
      field('Model', this.model, 'model'),
      field('Effort', this.effort),
      element(
        'details',
        {},
        element('summary', {}, 'Other words'),
        field('Prompt', this.prompt),
        field('Instructions', this.instructions),
      ),
    );
    this.root = element(
      'section',
      { ariaLabel: 'Try again', className: 'samples' },
      form,
      span('actions', this.sender, this.canceller, this.notice),
      this.problem,
      this.results,
    );
    this.describe();
    void this.estimate();
  }

  focus(): void {
    this.sender.focus();
  }

  /** An answer can be taken only while the program is stopped at the call. */
  allowTaking(canTake: boolean): void {
    if (canTake === this.canTake) return;
    this.canTake = canTake;
    this.draw();
  }

  /** Only what the user has changed is sent, since the texts here are masked. */
  private get request(): SampleArguments {
    // A box reads any line end as LF.
    const changed = ({ value, defaultValue }: HTMLTextAreaElement): string | undefined =>
      value === defaultValue.replace(/\r\n?/g, '\n') ? undefined : value;
    return {
      id: this.call.id,
      count: Number(this.count.value),
      model: this.model.value.trim() || undefined,
      effort: EFFORTS.find((effort) => effort === this.effort.value),
      prompt: changed(this.prompt),
      instructions: changed(this.instructions),
    };
  }

  private describe(): void {
    this.sender.textContent = this.sender.ariaLabel = `Send ${counted(Number(this.count.value), 'request')}`;
  }

  private async estimate(): Promise<void> {
    const turn = ++this.estimates;
    const notice = await this.actions.sample({ ...this.request, dryRun: true }).then(
      (body) => body.notice.replace(/^Sending /, ''),
      ({ message }: Error) => message,
    );
    if (turn === this.estimates) this.notice.textContent = notice;
  }

  private async send(): Promise<void> {
    const { request } = this;
    const { effort, prompt, instructions } = request;
    const differences = [
      effort ? `effort ${effort}` : '',
      prompt === undefined ? '' : 'other prompt',
      instructions === undefined ? '' : 'other instructions',
    ];
    this.showSending(true);
    await this.attempt(async () => this.tries.unshift({ body: await this.actions.sample(request), differences }));
    this.showSending(false);
    this.draw();
    this.results.firstElementChild?.scrollIntoView({ block: 'nearest' });
  }

  private showSending(isSending: boolean): void {
    this.sender.disabled = isSending;
    this.canceller.hidden = !isSending;
  }

  private async attempt(action: () => Promise<unknown>): Promise<void> {
    this.problem.textContent = '';
    await action().catch(({ message }: Error) => (this.problem.textContent = message));
  }

  private draw(): void {
    const tries = this.tries.map(({ body: { model, requests, groups, cost, timeMs }, differences }, age) => {
      const title = `Try ${this.tries.length - age}`;
      const facts = [model, ...differences, timeText(timeMs), cost !== undefined && costText(cost)];
      // The adapter keeps the latest try alone.
      const cards = groups.map((group, at) => this.cardOf(group, requests, this.canTake && age === 0 ? at : undefined));
      return element(
        'div',
        { role: 'group', ariaLabel: title },
        element('h3', {}, span('title', title, span('facts', facts.filter(Boolean).join(' · ')))),
        element('div', { className: 'cards' }, ...cards),
      );
    });
    this.results.replaceChildren(...tries);
  }

  private cardOf(group: SampleGroup, requests: number, takeAs: number | undefined): Child {
    const { label, outcome, answer, problems = [], count, isCurrent, timeMs, cost } = group;
    const facts = [
      OUTCOMES[outcome],
      isCurrent && 'as in the run',
      timeText(timeMs),
      cost !== undefined && costText(cost),
    ];
    const take = (at: number) => () => void this.attempt(() => this.actions.take(this.call.id, at));
    const share = span('share');
    share.style.width = `${(100 * count) / requests}%`;
    return element(
      'article',
      { className: `card ${outcome}`, ariaLabel: `${label}, ${count} of ${requests}` },
      share,
      element(
        'h3',
        {},
        span('title', `${count} of ${requests}`),
        takeAs !== undefined && outcome === 'valid' && button('Use', `Use ${label}`, take(takeAs)),
        answer !== undefined && button('Copy', `Copy ${label}`, () => this.copy(answer)),
      ),
      element('pre', {}, answer ?? label),
      ...problems.map((problem) => element('p', { className: 'problem' }, problem)),
      element('p', { className: 'facts' }, facts.filter(Boolean).join(' · ')),
    );
  }
}
