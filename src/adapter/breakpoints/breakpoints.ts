import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Outgoing } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import type { BreakpointOptions, LineBreakpoint } from '../../../worker/protocol/breakpoints';
import { messageOf } from '../../failures';
import type { Sources } from '../../run/sources';
import { DEFAULT_FILTERS } from '../capabilities';
import type { Clients } from '../clients';
import type { ClientFormat } from '../client-format';
import { BreakpointIds, readOptions } from './options';
import { BreakpointTriggers } from './triggers';
import { type Verifier, verifierFor } from './verification';

interface Entry extends DebugProtocol.SourceBreakpoint {
  id: number;
  options?: BreakpointOptions;
  /** What is wrong with its options. */
  problem?: string;
  /** Why it cannot stop. Absent when it is verified. */
  refusal?: string;
}

interface Parts {
  clients: Clients;
  format: ClientFormat;
  sources: Sources;
  secrets: Secrets;
  /** Called when the verified breakpoints of a file may have changed. */
  onChange: (path: string) => void;
}

/** What the client wants to stop at. It belongs to the session, so it can be set before a run and outlives one. */
export class Breakpoints {
  private ids = new BreakpointIds();
  triggers = new BreakpointTriggers(this.ids, this.parts.secrets, DEFAULT_FILTERS);
  private readonly files = new Map<string, Entry[]>();

  constructor(private readonly parts: Parts) {}

  get paths(): Iterable<string> {
    return this.files.keys();
  }

  /** The run's file that holds the breakpoints of this one: in a trace, the original of the user's own copy. */
  inRun(path: string): string {
    return this.parts.sources.recorded?.originalOf(path) ?? path;
  }

  verifiedIn(path: string): LineBreakpoint[] {
    const paths = this.parts.sources.recorded ? [...this.paths].filter((each) => this.inRun(each) === path) : [path];
    return paths
      .flatMap((each) => this.files.get(each) ?? [])
      .filter(({ refusal }) => !refusal)
      .map(({ id, line, options }) => ({ id, line, ...options }));
  }

  /** Replaces a file's set, and answers in the order of `requests`. */
  replace(
    clientPath: string | undefined,
    requests: DebugProtocol.SourceBreakpoint[],
  ): Outgoing<DebugProtocol.Breakpoint>[] {
    const refuseAll = (refusal: string): Outgoing<DebugProtocol.Breakpoint>[] =>
      requests.map((request) => this.describe({ ...request, id: this.ids.next(), refusal }));
    if (!clientPath) return refuseAll('Breakpoints can be set only in a saved .kedi or .py file.');
    let path: string;
    try {
      path = this.parts.format.pathIn(clientPath);
    } catch (error) {
      return refuseAll(messageOf(error));
    }
    const idOf = this.ids.replace(path);
    let verify: Verifier | undefined;
    const entries = requests.map((request) => {
      // Within the loop, so that clearing a file does not read it.
      verify ??= verifierFor(path, this.parts.sources);
      const { options, problem } = readOptions(request);
      return { ...request, id: idOf(request.line, request), options, problem, refusal: verify(request) ?? problem };
    });
    if (entries.length > 0) this.files.set(path, entries);
    else this.files.delete(path);
    this.parts.onChange(path);
    return entries.map((entry) => this.describe(entry, path));
  }

  /** Leaves nothing to stop at. Ids start again, as a new client expects. */
  clear(): void {
    const paths = [...this.paths];
    this.files.clear();
    this.ids = new BreakpointIds();
    this.triggers = new BreakpointTriggers(this.ids, this.parts.secrets, []);
    for (const path of paths) this.parts.onChange(path);
  }

  /** For a file that has just been frozen, and may have been edited since its breakpoints were set, or else for all. */
  verifyAgain(path?: string): void {
    if (path === undefined) return this.files.forEach((_, each) => this.verifyAgain(each));
    const entries = this.files.get(path);
    if (!entries) return;
    const verify = verifierFor(path, this.parts.sources);
    for (const entry of entries) {
      const refusal = verify(entry) ?? entry.problem;
      if (refusal === entry.refusal) continue;
      entry.refusal = refusal;
      const breakpoint = this.describe(entry, path);
      this.parts.clients.event<DebugProtocol.BreakpointEvent>('breakpoint', { reason: 'changed', breakpoint });
    }
    this.parts.onChange(path);
  }

  private describe({ id, line, refusal }: Entry, path?: string): Outgoing<DebugProtocol.Breakpoint> {
    const { format, secrets } = this.parts;
    return {
      id,
      verified: !refusal,
      ...(line >= 1 && { line: format.lineOut(line) }),
      ...(path !== undefined && { source: format.sourceOut(path) }),
      message: refusal ? secrets.mask(refusal) : undefined,
    };
  }
}
