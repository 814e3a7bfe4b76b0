/** Serves an opened trace behind the calls that serve a run. It has no interpreter and no Python, and reads one file. */
import { limits } from '../../base/limits';
import { masked } from '../../base/masked';
import { Secrets } from '../../base/secrets';
import { Breakpoints } from '../inspector/breakpoints/breakpoints';
import { type PastStop, plainStop } from '../inspector/history/past-breakpoints';
import { Reporter } from '../inspector/reporter';
import { VALUE_GONE, View } from '../inspector/view';
import { writeAll, writeTagged } from '../output';
import type { OutputEntry } from '../protocol/history/entries';
import type { HistoryEvent } from '../protocol/history/events';
import {
  drainMarker,
  followsOutput,
  isBackward,
  MAIN_LANE,
  type Movement,
  type RunRequest,
  type Stop,
  type SupervisorApi,
} from '../protocol/messages';
import { originMarker } from '../protocol/output-origin';
import { type Destination, MOMENT_GONE } from '../protocol/moments';
import type { Provenance, ProvenanceQuery } from '../protocol/provenance';
import type { Row } from '../protocol/snapshot';
import { OpenedTrace } from './opened-trace';
import { TRACE_FILTERS, TraceBreakpoints } from './trace-breakpoints';
import { firstPlace, statementFrom, travel } from './travel';

export { provenanceKept } from './ended-run';

/** The whole trace stands at one moment, and each lane at its latest statement by then. */
export class Playback extends Reporter {
  readonly secrets: Secrets;
  readonly breakpoints: Breakpoints;
  private readonly originMarker: Buffer;
  private readonly trace: OpenedTrace;
  private readonly stops: TraceBreakpoints;
  /** Absent in a trace that holds no event. */
  private now: PastStop | undefined;
  /** Of the lane that has stopped, and of the others that were asked for since. */
  private readonly views = new Map<number, View>();
  private readonly previousLocals = new Map<number, Row[]>();
  /** Movements, and the searches for new breakpoints, take turns. The first is the opening. */
  private turn: Promise<unknown>;
  private hasStarted!: () => void;
  private pausing = new AbortController();
  private readonly notedFilters = new Set(TRACE_FILTERS);

  constructor({ source, secrets, nonce }: RunRequest, supervisor: SupervisorApi) {
    super((event) => {
      if (followsOutput(event)) for (const descriptor of [1, 2] as const) writeAll(descriptor, drainMarker(nonce));
      supervisor.report(event);
    });
    this.secrets = new Secrets(secrets);
    this.originMarker = originMarker(nonce);
    this.trace = new OpenedTrace(source.path);
    this.breakpoints = new Breakpoints(this.trace.modules, this, () => ({}));
    this.stops = new TraceBreakpoints(this.trace, this.breakpoints, this);
    // Damage in the last block is then a refused launch.
    this.now = this.opening();
    this.turn = new Promise<void>((resolve) => (this.hasStarted = resolve)).then(() => this.replayReports());
    this.turn = this.turn.catch((error: Error) => this.say(error.message));
    this.breakpoints.onChange = () => this.inTurn(() => this.adoptBreakpoints());
    this.report({ kind: 'recordedSources', sources: this.trace.sources });
  }

  start(): void {
    this.inTurn(() => this.show(this.now));
    this.hasStarted();
  }

  resume(lane: number, movement: Movement): void {
    const { history } = this.trace;
    const { signal } = (this.pausing = new AbortController());
    this.move(async () => {
      const isStep = movement !== 'continue' && movement !== 'reverseContinue';
      const from = (isStep ? this.placeOf(lane) : undefined) ?? this.now?.event;
      const stop =
        !isStep && this.stops.stopsOnlyAtErrors
          ? from && this.stops.errorBeyond(from, isBackward(movement))
          : from && (await travel(history, this.stops, from, movement, signal));
      if (stop) return stop;
      const edge = isBackward(movement) ? 'start' : 'end';
      const lost = edge === 'start' && history.first > 0 ? '; it does not hold the earlier statements' : '';
      this.say(`This is the ${edge} of the trace${lost}.`);
      return this.atEdge(edge, 'step');
    });
  }

  pause(): void {
    this.pausing.abort();
  }

  laneFor(destination: Destination): number {
    return this.find(destination).event.lane;
  }

  goTo(destination: Destination): void {
    this.move(() => Promise.resolve(this.find(destination)));
  }

  /** Where another lane stands at this moment. Before its first statement it has no frames. */
  async look(lane: number): Promise<Stop> {
    const event = this.placeOf(lane);
    if (event) return this.stopOf(plainStop(event, 'pause'));
    return { lane, reason: 'pause', boundary: 'statement', inTrace: {}, snapshot: { frames: [], rows: [] } };
  }

  async provenance(lane: number, query: ProvenanceQuery): Promise<Provenance> {
    const { provenanceIn } = await import('../inspector/provenance/queries');
    const { history, calls } = this.trace;
    const { site, moment } = this.viewOf(lane);
    return provenanceIn({ history, calls, secrets: this.secrets, site, moment }, query);
  }

  viewOf(lane: number): View {
    const view = this.views.get(lane);
    if (!view) throw new Error(VALUE_GONE);
    return view;
  }

  private find({ moment, edge }: Destination): PastStop {
    const event = moment === undefined ? undefined : this.trace.history.event(moment);
    const stop = edge ? this.atEdge(edge, 'goto') : event && (this.stops.errorAt(event) ?? plainStop(event, 'goto'));
    if (!stop) throw new Error(MOMENT_GONE);
    return stop;
  }

  private inTurn(work: () => Promise<unknown>): void {
    this.turn = this.turn.then(work).catch((error: Error) => this.say(error.message));
  }

  /** A movement that meets damage stays where it was, and says why. */
  private move(find: () => Promise<PastStop | undefined>): void {
    this.inTurn(async () => {
      const { now } = this;
      try {
        await this.show(await find());
      } catch (error) {
        this.say((error as Error).message);
        await this.show(now);
      }
    });
  }

  private placeOf(lane: number): HistoryEvent | undefined {
    const event = this.now?.event;
    return !event || event.lane === lane ? event : statementFrom(this.trace.history, event.id, -1, lane);
  }

  /** At the error that failed the run, or else at the end. */
  private opening(): PastStop | undefined {
    const { file, errors, history } = this.trace;
    const moment = file.ending?.exitCode === 0 ? undefined : [...errors.keys()].at(-1);
    const event = moment === undefined ? undefined : history.event(moment);
    // A run that was cut off may have got over its last error long before.
    const isLast = event && (file.ending?.exitCode || !statementFrom(history, event.id, 1, event.lane));
    return isLast ? this.stops.errorAt(event) : this.atEdge('end', 'entry');
  }

  private atEdge(edge: 'start' | 'end', reason: Stop['reason']): PastStop | undefined {
    const { history, file } = this.trace;
    const event =
      edge === 'start'
        ? firstPlace(history)
        : (history.event(file.ending?.moment ?? -1) ?? history.event(history.end - 1));
    return event && { event, cause: { reason, boundary: 'statement', inTrace: { edge } } };
  }

  private async show(stop: PastStop | undefined): Promise<void> {
    for (const [lane, view] of this.views) {
      this.previousLocals.set(lane, view.taken.locals);
      view.close();
    }
    this.views.clear();
    const shown = stop ? await this.stopOf(stop) : this.emptyStop();
    this.now = stop;
    this.report({ kind: 'stopped', stop: shown });
  }

  private async stopOf({ event, cause, scopes = {} }: PastStop): Promise<Stop> {
    const { id, lane } = event;
    const options = { modelScopes: scopes, previousLocals: this.previousLocals.get(lane), isRecorded: true };
    const view = await View.of(this.trace.siteAt(event), this.secrets, options, id);
    this.views.set(lane, view);
    // A trace may lack a lane's name.
    this.report({ kind: 'laneStarted', lane, name: `lane ${lane}` });
    return { inTrace: {}, ...cause, lane, snapshot: view.taken.snapshot };
  }

  /** Its calls and its output can still be looked at. */
  private emptyStop(): Stop {
    const frame = { name: masked`<no statements>`, path: this.trace.sources[0]?.path ?? '', line: 1, column: 1 };
    const snapshot = { frames: [{ ...frame, scopes: [] }], rows: [] };
    return { lane: MAIN_LANE, reason: 'entry', boundary: 'statement', inTrace: { edge: 'end' }, snapshot };
  }

  /** Tells the supervisor of the lanes, calls and output, as the run did. */
  private replayReports(): void {
    const { file } = this.trace;
    for (const [lane, name] of file.lanes) this.report({ kind: 'laneStarted', lane, name });
    for (const call of this.trace.allCalls()) this.callChanged(call);
    const { latest, leftOut } = this.latestOutput();
    if (leftOut > 0) this.say(`The first ${leftOut} characters of the output are not shown; a report has them.`);
    for (const output of latest) this.print(output);
    for (const note of file.notes) this.say(note);
    const exitCode = file.ending?.exitCode;
    const ending = exitCode === undefined ? '' : ` that exited with code ${exitCode}`;
    this.say(`This is the trace of a run${ending}. It is read-only, and nothing runs.`);
  }

  private print({ category, text, path, line, moment }: OutputEntry): void {
    if (path && line && this.trace.file.sources.has(path))
      writeTagged(this.originMarker, text, { path: this.trace.pathOf(path), line, moment });
    else if (category === 'stdout') writeAll(1, Buffer.from(text));
    else this.report({ kind: 'output', category, text });
  }

  private latestOutput(): { latest: OutputEntry[]; leftOut: number } {
    let latest: OutputEntry[] = [];
    let [first, chars, leftOut] = [0, 0, 0];
    for (const entry of this.trace.file.entries('output')) {
      chars += entry.text.length;
      latest.push(entry);
      while (
        first < latest.length - 1 &&
        (chars > limits.traceShownChars || latest.length - first > limits.traceLogLines)
      ) {
        const { length } = (latest[first++] as OutputEntry).text;
        [chars, leftOut] = [chars - length, leftOut + length];
      }
      if (first > limits.traceLogLines) [latest, first] = [latest.slice(first), 0];
    }
    return { latest: latest.slice(first), leftOut };
  }

  private async adoptBreakpoints(): Promise<void> {
    for (const filter of this.breakpoints.filters.filter((each) => !this.notedFilters.has(each))) {
      this.notedFilters.add(filter);
      this.say(`The filter ${filter} does not stop in a trace; these do: ${TRACE_FILTERS.join(', ')}.`);
    }
    await this.stops.followNew();
  }
}
