/** The run's calls for front ends: the answers to `kediModelCalls`, and the `kediModelCall` event. */
import { type Masked, type Outgoing, searchedMedia } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import { budgets } from '../../../worker/protocol/budgets';
import type { CallDetails, CallSummary } from '../../../worker/protocol/call-feed';
import type { CallChange, CallRecord } from '../../../worker/protocol/calls';
import { withoutSecret } from '../../../worker/protocol/media';
import { redactedCall } from '../../../worker/protocol/shown-text';
import { unknownCall } from '../../failures';
import { CallLog, type KeptCall } from '../../run/call-log';
import type { ClientFormat } from '../client-format';
import type { Clients } from '../clients';
import { listArtifacts } from './artifacts';
import { contentOf, measuresOf, visibleEntries } from './content';
import { KeptAnswers } from './kept-answers';
import { CallLabels } from './labels';
import { PreviousRun } from './previous-run';
import { LastRequests } from './last-requests';
import { spansOf } from './spans';

export class CallFeed {
  log = new CallLog();
  lastRequests = new LastRequests();
  /** By call: the answer of each group of its latest samples, not masked. */
  sampled = new Map<number, (string | undefined)[]>();
  /** What each `kediModelCall` event holds. Without it none is sent. */
  subscription: 'summary' | 'details' | undefined;
  onUpdate?: (call: CallRecord) => void;
  /** These outlast a restart. */
  readonly answers = new KeptAnswers();
  /** What this run is compared with: after a restart, the last run that made a call. */
  previous: PreviousRun | undefined;
  private labels: CallLabels;
  /** By call: its captures that the user has set, of which the worker's records know nothing. */
  private readonly overrides = new Map<number, CallChange[]>();

  constructor(
    private readonly clients: Clients,
    private readonly format: ClientFormat,
    private readonly secrets: Secrets,
  ) {
    this.labels = new CallLabels(secrets);
  }

  /** For a restart. */
  clear(): void {
    const last = this.log;
    this.log = new CallLog();
    this.lastRequests = new LastRequests();
    this.sampled = new Map();
    this.labels = new CallLabels(this.secrets);
    if (last.freeze().calls.length > 0) this.compareWith(last);
    this.overrides.clear();
  }

  compareWith(log: CallLog): void {
    const replaced = this.previous;
    const previous = (this.previous = new PreviousRun(log, (text) => this.text(text)));
    const calls = this.log.freeze().calls.filter((call) => call !== undefined);
    previous.pairing.pair(calls);
    if (!this.subscription) return;
    for (const call of calls) if (replaced?.differencesOf(call) ?? previous.differencesOf(call)) this.announce(call);
  }

  noteOverride(id: number, variable: string): void {
    const earlier = this.overrides.get(id) ?? [];
    this.overrides.set(id, [...earlier, { what: `variable ${variable}` }]);
    const call = this.log.get(id);
    if (call) this.revise(call);
  }

  /** The run is over, so nothing is in flight any more. */
  end(): void {
    for (const call of this.log.underWay) this.revise({ ...call, state: 'unfinished' });
  }

  update(reported: CallRecord): void {
    const overrides = this.overrides.get(reported.id);
    const call = overrides ? { ...reported, changes: [...(reported.changes ?? []), ...overrides] } : reported;
    this.log.update(call);
    if (call.state === 'running') this.lastRequests.noteRunning(call.id);
    this.labels.note(call);
    this.previous?.pairing.pair([call]);
    this.onUpdate?.(call);
    this.announce(call);
  }

  private announce(call: KeptCall): void {
    if (!this.subscription) return;
    const shown = this.subscription === 'details' ? this.withTexts(call) : this.summary(call);
    this.clients.event<{ body: { call: CallDetails } }>('kediModelCall', { call: shown });
  }

  summary(call: KeptCall): Outgoing<CallSummary> {
    const { id, kind, path, line, captures, state, cut, model, lane, startedMs } = call;
    return {
      id,
      kind,
      source: this.format.sourceOut(path),
      line: this.format.lineOut(line),
      captures: captures.map((name) => this.text(name)),
      state,
      cut,
      model: this.text(model),
      lane: lane === undefined ? lane : this.text(lane),
      startedMs: startedMs && Math.round(startedMs),
      spans: spansOf(call).map((span) => ({ ...span, name: this.text(span.name) })),
      label: this.labels.of(call),
      differs: this.previous?.differencesOf(call),
      ...measuresOf(call),
    };
  }

  details(id: number): Outgoing<CallDetails> {
    const call = this.log.get(id);
    if (!call) throw unknownCall(id);
    return this.withTexts(call);
  }

  /** An `ArtifactsBody`. With an `id`, that one alone, with its uses. */
  artifacts(id?: number): object {
    const all = listArtifacts(this.log.freeze(), (each) => each === id);
    return this.masked({ artifacts: all.filter((each) => each.id === (id ?? each.id)) }) as object;
  }

  private revise(call: KeptCall): void {
    // Only the worker's changes name a boundary, and `update` adds all the overrides again.
    this.update({ ...call, changes: call.changes?.filter(({ at }) => at) });
  }

  private withTexts(call: KeptCall): Outgoing<CallDetails> {
    const content = this.masked({ ...contentOf(call), comparison: this.previous?.textsOf(call) }) as object;
    // Masking moves the text, and the offsets would then mark the wrong words.
    const substitutions = 'prompt' in content && content.prompt === call.prompt ? call.substitutions : undefined;
    return { ...content, ...this.summary(call), substitutions, media: this.mediaOf(call) };
  }

  private mediaOf(call: KeptCall): Outgoing<CallDetails>['media'] {
    return (call.media && redactedCall(call).media)?.map((each) => {
      const { role, name, type, size, base64, missing } = withoutSecret(each, this.secrets);
      const facts = { role, name: this.text(name), type: this.text(type), size };
      return base64 === undefined
        ? { ...facts, missing: this.text(missing ?? '') }
        : { ...facts, base64: searchedMedia(base64) };
    });
  }

  private masked(data: unknown): unknown {
    if (typeof data === 'string') return this.text(data);
    if (typeof data !== 'object' || data === null) return data;
    if (Array.isArray(data)) return data.map((item) => this.masked(item));
    return Object.fromEntries(visibleEntries(data).map(([name, value]) => [this.text(name), this.masked(value)]));
  }

  text(text: string): Masked {
    return this.secrets.maskUpTo(text, budgets.wholeTextChars);
  }
}
