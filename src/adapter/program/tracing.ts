import { limits } from '../../../base/limits';
import { OUTPUT_MARKER, type Secrets } from '../../../base/secrets';
import { version } from '../../../package.json';
import type { EndEntry, Entry, OutputEntry, RunEntry } from '../../../worker/protocol/history/entries';
import type { OutputOrigin } from '../../../worker/protocol/output-origin';
import {
  type KeptHistory,
  receivedBlock,
  type SavedTrace,
  type SentBlock,
} from '../../../worker/protocol/trace/messages';
import { nothingToSave, traceNotWritten } from '../../failures';
import { tracePath } from '../../launch/paths';
import { type CallLog, charsIn } from '../../run/call-log';
import type { Ending, Run, RunEvent } from '../../run/run';
import { realPath } from '../../run/source-file';
import type { Sources } from '../../run/sources';
import type { TraceWriter } from '../../trace/writer';
import type { LoadedProgram } from './loader';

interface Parts {
  sources: Sources;
  secrets: Secrets;
  callLog: () => CallLog;
  say: (text: string) => void;
}

/** The latest entries that fit in a number of characters. */
class Tail {
  entries: Entry[] = [];
  hasLost = false;
  private chars = 0;

  constructor(private readonly maxChars: number) {}

  add(entry: Entry): void {
    this.entries.push(entry);
    if ((this.chars += charsIn(entry)) <= this.maxChars) return;
    // A quarter at once, since each removal moves all the others.
    const firstKept = this.entries.findIndex((each) => (this.chars -= charsIn(each)) <= this.maxChars * 0.75) + 1;
    this.entries = this.entries.slice(firstKept);
    this.hasLost = true;
  }
}

/** Gathers one run's entries: for its `trace` as they come, and in a debug session for `save`. */
export class Tracing {
  private launched: { program: LoadedProgram; run: Run } | undefined;
  private writer: TraceWriter | undefined;
  private writtenSources = new Set<string>();
  private startedAt = Date.now();
  private id: string | undefined;
  private hasLearntSecrets = false;
  private readonly lanes = new Map<number, string>();
  private readonly kept = {
    output: new Tail(limits.savedOutputChars),
    errors: new Tail(limits.savedOutputChars),
    calls: new Tail(limits.keptAnswerChars),
  };
  private ended: { entry: EndEntry; blocks: SentBlock[] } | undefined;

  constructor(private readonly parts: Parts) {}

  /** Called once the run is ready, so that a launch which fails leaves an older trace as it is. */
  async begin(program: LoadedProgram, run: Run): Promise<void> {
    this.launched = { program, run };
    void run.ended.then((ending) => this.end(ending));
    this.parts.secrets.onAdded = () => {
      this.hasLearntSecrets = true;
      this.writer?.secretsChanged();
    };
    const { trace } = program;
    if (trace === undefined) return;
    let refusal: Error | undefined;
    let onFailure = (reason: string): void => void (refusal = traceNotWritten(trace, reason));
    const writer = await this.openWriter(trace, program, (reason) => onFailure(reason));
    this.addNewSources(writer, this.writtenSources);
    for (const { entries } of Object.values(this.kept)) for (const entry of entries) writer.add(entry);
    writer.flush();
    if (refusal) throw refusal;
    this.writer = writer;
    onFailure = (reason) => {
      this.writer = undefined;
      this.parts.say(`${traceNotWritten(trace, reason).message} The run goes on without it.`);
    };
    if (this.ended) this.close(this.ended.entry);
  }

  hear(event: RunEvent): void {
    if (event.kind === 'clock') this.startedAt = event.startedAt;
    else if (event.kind === 'entry' && event.entry.kind === 'output')
      this.add({ ...event.entry, text: this.parts.secrets.mask(event.entry.text, OUTPUT_MARKER) });
    else if (event.kind === 'entry') this.add(event.entry);
    else if (event.kind === 'laneStarted' && this.lanes.get(event.lane) !== event.name) {
      this.lanes.set(event.lane, event.name);
      this.writer?.add({ kind: 'lane', lane: event.lane, name: event.name });
    } else if (event.kind === 'piece' && this.writer) {
      this.addNewSources(this.writer, this.writtenSources);
      this.writer?.addPiece(receivedBlock(event.piece));
    }
  }

  /** The console's text is about this session. What the run itself says there comes as an entry too. */
  output(category: OutputEntry['category'], text: string, origin?: OutputOrigin): void {
    if (category !== 'console') this.add({ kind: 'output', category, text, ...origin, atMs: this.elapsedMs });
  }

  /** What a debugged run has left for `why` and `history`. */
  get keptHistory(): KeptHistory {
    const { sources, callLog } = this.parts;
    const { calls } = callLog().freeze();
    return {
      moment: this.ended?.entry.moment,
      blocks: this.ended?.blocks ?? [],
      sources: sources.inUse.map(([path, { text, isPython }]) => ({ path, text, isPython })),
      calls: calls.flatMap((call) => {
        if (!call) return [];
        const { id, ended, captures, prompt, answer, error, tools } = call;
        return { id, ended, captures, prompt, answer, error, tools };
      }),
    };
  }

  add(entry: Entry): void {
    this.writer?.add(entry);
    // The list of calls has those.
    if (entry.kind === 'call' || (this.launched && !this.launched.program.debug)) return;
    this.kept[entry.kind === 'output' ? 'output' : entry.kind === 'error' ? 'errors' : 'calls'].add(entry);
  }

  /** Writes what memory holds of the run. */
  async save(given: string): Promise<SavedTrace> {
    if (!this.launched?.program.debug) throw nothingToSave();
    const { program, run } = this.launched;
    const path = tracePath(given, program.cwd);
    if (this.writer && realPath(path) === realPath(program.trace ?? ''))
      throw traceNotWritten(path, 'this run is being traced into it already');
    const blocks = run.isOver ? undefined : await run.worker.historyBlocks().catch(() => undefined);
    await (blocks ? run.timeline.caughtUp() : run.ended);

    let refusal: Error | undefined;
    const writer = await this.openWriter(path, program, (reason) => (refusal = traceNotWritten(path, reason)));
    this.addNewSources(writer, new Set());
    for (const [lane, name] of this.lanes) writer.add({ kind: 'lane', lane, name });
    const allBlocks = this.ended?.blocks ?? blocks ?? [];
    for (const block of allBlocks) writer.addPiece(receivedBlock(block));
    const { calls, forgotten } = this.parts.callLog().freeze();
    for (const call of calls) if (call) writer.add({ kind: 'call', call });
    for (const { entries } of Object.values(this.kept)) for (const entry of entries) writer.add(entry);
    const losses = Object.entries(this.kept).flatMap(([what, { hasLost }]) => (hasLost ? what : []));
    if (allBlocks[0]?.first) losses.unshift('statements');
    if (forgotten > 0 && !losses.includes('calls')) losses.push('calls');
    for (const what of losses) writer.add({ kind: 'loss', what });
    writer.add(this.ended?.entry ?? { kind: 'end', how: 'saved', durationMs: this.elapsedMs });
    if (this.hasLearntSecrets) writer.secretsChanged();
    const bytes = writer.close();
    if (bytes === undefined) throw refusal as Error;

    const notes = [];
    if (allBlocks.length === 0) notes.push('It holds no statements, since the session has no history.');
    if (losses.length > 0)
      notes.push(`It lacks the oldest ${losses.join(' and ')}. A launch with "trace" (--trace) keeps far more.`);
    return { path, bytes, calls: calls.filter(Boolean).length, notes };
  }

  private get elapsedMs(): number {
    return Math.max(0, Date.now() - this.startedAt);
  }

  private async openWriter(
    path: string,
    { source, cwd, suites, env }: LoadedProgram,
    onFailure: (reason: string) => void,
  ): Promise<TraceWriter> {
    const { TraceWriter } = await import('../../trace/writer');
    const hashSeed = /^\d+$/.test(env.PYTHONHASHSEED ?? '') ? Number(env.PYTHONHASHSEED) : undefined;
    const writer = new TraceWriter({ path: realPath(path), secrets: this.parts.secrets, hashSeed, onFailure });
    const { startedAt, id = (this.id = crypto.randomUUID().replaceAll('-', '')) } = this;
    const about = { id, program: source.path, cwd, startedAt, debugger: version, platform: process.platform };
    writer.add({ kind: 'run', ...about, suites: suites?.kind } satisfies RunEntry);
    return writer;
  }

  private addNewSources(writer: TraceWriter, written: Set<string>): void {
    for (const [path, { text, isPython }] of this.parts.sources.inUse) {
      if (!written.has(path)) writer.add({ kind: 'source', path, text, isPython });
      written.add(path);
    }
  }

  private end({ exitCode, failure, history }: Ending): void {
    const how = history ? 'finished' : 'stopped';
    const entry = { how, exitCode, moment: history?.moment, durationMs: this.elapsedMs } as const;
    this.ended = { entry: { kind: 'end', ...entry, failure: failure?.message }, blocks: history?.blocks ?? [] };
    this.close(this.ended.entry);
  }

  private close(end: EndEntry): void {
    const { writer } = this;
    if (!writer) return;
    this.addNewSources(writer, this.writtenSources);
    writer.add(end);
    writer.close();
    this.writer = undefined;
  }
}
