import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Link } from '../../worker/protocol/provenance';
import type { Breakpoint } from '../client/breakpoints';
import { type Place, placeOf } from '../client/places';
import type { LaunchArguments, Variable } from '../client/protocol';
import type { Stop, Target } from '../client/target';
import { evaluate } from '../client/variables';
import { BreakpointList } from './breakpoint-list';
import type { Line } from './line';
import { readPlace } from './places';
import type { Screen } from './screen';

/** What the commands share: the program, where the user is looking, and what they have asked for. */
export class Session {
  readonly breakpoints: BreakpointList;
  /** The filters that are on, each with its condition. */
  filters = new Map<string, string | undefined>();
  /** The paths that each stop shows. */
  displays: string[] = [];
  /** After the run it is the final state. Undefined where there is none. */
  stop: Stop | undefined;
  /** Of the selected frame. The innermost has 0. */
  depth = 0;
  /** Where a plain `list` goes on. */
  listed: Place | undefined;
  /** Gives the next page of what was shown last. */
  more: (() => Promise<Line[]>) | undefined;
  /** Those that `why` or `history` listed last, by their numbers. */
  links: Link[] = [];
  /** What an empty line stands for. */
  repeated = '';
  /** Cancels the line of Python that is running. */
  runningLine: AbortController | undefined;
  private lastPath: string | undefined;

  constructor(
    readonly target: Target,
    readonly screen: Screen,
    public config: LaunchArguments,
  ) {
    this.breakpoints = new BreakpointList(target.breakpoints);
  }

  get isAttached(): boolean {
    return this.config.request === 'attach';
  }

  /** Throws where there are no values to look at. */
  get frames(): Stop['frames'] {
    if (!this.stop) throw this.notRunning();
    return this.stop.frames;
  }

  get frame(): Dap.StackFrame {
    const frame = this.frames[this.depth];
    if (!frame) throw new Error('This stop has no stack. Type "next" or "continue".');
    return frame;
  }

  /** Throws unless the program can still move. */
  get liveStop(): Stop {
    if (!this.stop || this.target.hasEnded) throw this.notRunning();
    return this.stop;
  }

  look(stop: Stop | undefined, depth = 0): void {
    this.stop = stop;
    this.depth = depth;
    this.listed = this.more = undefined;
    if (stop?.frames.length) this.lastPath = placeOf(this.frame).path;
  }

  /** Reads `[FILE:]LINE`. Without a file it is that of the selected frame. */
  readPlace(text: string): Promise<Place | undefined> {
    return readPlace(this.target, text, this.lastPath);
  }

  evaluate(expression: string, context = 'watch'): Promise<Variable> {
    return evaluate(this.target.client, expression, this.frame.id, context);
  }

  /** Throws the adapter's refusal of a condition, and then changes nothing. */
  async setFilters(filters: Session['filters']): Promise<void> {
    const { breakpoints } = this.target;
    const wanted = [...filters].map(([name, condition]): Breakpoint => ({ site: { kind: 'filter', name }, condition }));
    await breakpoints.replace({ kind: 'filter' }, wanted);
    const refused = wanted.map((each) => breakpoints.statusOf(each)).find((status) => !status?.verified);
    if (!refused) return void (this.filters = filters);
    if (filters !== this.filters) await this.setFilters(this.filters);
    throw new Error(refused.message);
  }

  private notRunning(): Error {
    return new Error(`The program has ended. Type ${this.isAttached ? '' : '"restart" to run it again, or '}"quit".`);
  }
}
