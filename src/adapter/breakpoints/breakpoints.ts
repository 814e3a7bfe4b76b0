import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Secrets } from '../../../base/secrets';
import type { BreakpointOptions, LineBreakpoint } from '../../../worker/protocol/breakpoints';
import type { Filter } from '../../../worker/protocol/messages';
import { messageOf } from '../../failures';
import type { Sources } from '../../run/sources';
import { identityOf, readOptions } from './options';
import { BreakpointTriggers } from './triggers';
import { type BreakpointRequest, judgeIn } from './verdicts';
import { DEFAULT_FILTERS } from '../capabilities';
import type { Dialect } from '../dialect';

interface Entry extends BreakpointRequest {
  id: number;
  options?: BreakpointOptions;
  /** What is wrong with its options. */
  problem?: string;
  /** Why it cannot stop. Absent when it is verified. */
  refusal?: string;
}

export interface BreakpointListener {
  fileChanged(path: string): void;
  /** The client was told something else about this breakpoint before. */
  verdictChanged(breakpoint: DebugProtocol.Breakpoint): void;
}

/** What the client wants to stop at. It belongs to the session, so it can be set before a run and outlives one. */
export class Breakpoints {
  filters: Filter[] = DEFAULT_FILTERS;
  triggers = new BreakpointTriggers(() => ++this.lastId);
  private readonly files = new Map<string, Entry[]>();
  private lastId = 0;

  constructor(
    private readonly session: { dialect: Dialect; sources: Sources; secrets: Secrets },
    private readonly listener: BreakpointListener,
  ) {}

  get paths(): Iterable<string> {
    return this.files.keys();
  }

  verifiedIn(path: string): LineBreakpoint[] {
    return (this.files.get(path) ?? [])
      .filter(({ refusal }) => !refusal)
      .map(({ id, line, options }) => ({ id, line, ...options }));
  }

  /** Replaces a file's set, and answers in the order of `requests`. */
  replace(clientPath: string | undefined, requests: BreakpointRequest[]): DebugProtocol.Breakpoint[] {
    const refuseAll = (refusal: string): DebugProtocol.Breakpoint[] =>
      requests.map((request) => this.describe({ ...request, id: ++this.lastId, refusal }));
    if (!clientPath) return refuseAll('Breakpoints can be set only in a saved .kedi file.');
    let path: string;
    try {
      path = this.session.dialect.pathIn(clientPath);
    } catch (error) {
      return refuseAll(messageOf(error));
    }
    // A breakpoint that stays keeps its id, which a stop on its way to the client may name.
    const oldIds = new Map(this.files.get(path)?.map((entry) => [identityOf(entry.line, entry), entry.id]));
    const judge = judgeIn(path, this.session.sources);
    const entries = requests.map((request) => {
      const identity = identityOf(request.line, request);
      const id = oldIds.get(identity) ?? ++this.lastId;
      oldIds.delete(identity);
      const { options, problem } = readOptions(request);
      return { ...request, id, options, problem, refusal: judge(request) ?? problem };
    });
    if (entries.length > 0) this.files.set(path, entries);
    else this.files.delete(path);
    this.listener.fileChanged(path);
    return entries.map((entry) => this.describe(entry, path));
  }

  /** Leaves nothing to stop at. Ids start again, as a new client expects. */
  clear(): void {
    const paths = [...this.paths];
    this.files.clear();
    this.filters = [];
    this.triggers = new BreakpointTriggers(() => ++this.lastId);
    this.lastId = 0;
    for (const path of paths) this.listener.fileChanged(path);
  }

  /** For a file that has just been frozen, and may have been edited since its breakpoints were set. */
  verifyAgain(path: string): void {
    const entries = this.files.get(path);
    if (!entries) return;
    const judge = judgeIn(path, this.session.sources);
    for (const entry of entries) {
      const refusal = judge(entry) ?? entry.problem;
      if (refusal === entry.refusal) continue;
      entry.refusal = refusal;
      this.listener.verdictChanged(this.describe(entry, path));
    }
    this.listener.fileChanged(path);
  }

  private describe({ id, line, refusal }: Entry, path?: string): DebugProtocol.Breakpoint {
    const { dialect, secrets } = this.session;
    return {
      id,
      verified: !refusal,
      ...(line >= 1 && { line: dialect.lineOut(line) }),
      ...(path !== undefined && { source: dialect.sourceOut(path) }),
      ...(refusal && { message: secrets.mask(refusal) }),
    };
  }
}
