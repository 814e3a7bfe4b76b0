import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { settlesWithin } from '../../base/waiting';
import { type Breakpoint, type Group, keyOf } from '../client/breakpoints';
import type { Target } from '../client/target';

/** A Node process that waits in a blocking call, as for its own child, answers only once it runs again. */
const RUNNING_CHILD_MS = 1000;

/** The other kinds name a variable or an address of one process. */
const SHARED: Group['kind'][] = ['line', 'procedure', 'filter'];

interface Process {
  readonly target: Target;
}

/** One set of breakpoints for all the processes of a session, also those that start later. */
export class TreeBreakpoints {
  private readonly shared = new Map<string, [Group, Breakpoint[]]>();
  private readonly children = new Set<Process>();
  /** From children that have ended. */
  private readonly verified = new WeakMap<Breakpoint, Dap.Breakpoint>();

  constructor(private readonly tree: { readonly root: Process; readonly focus: Process }) {}

  get all(): Breakpoint[] {
    const own = this.tree.focus.target.breakpoints.all.filter(({ site }) => !SHARED.includes(site.kind));
    return [...[...this.shared.values()].flatMap(([, breakpoints]) => breakpoints), ...own];
  }

  in(group: Group): Breakpoint[] {
    return this.shared.get(keyOf(group))?.[1] ?? this.tree.focus.target.breakpoints.in(group);
  }

  /** Verified if any process has verified it, since the others may never load its file. */
  statusOf(breakpoint: Breakpoint): Dap.Breakpoint | undefined {
    const statuses = [...this.children, this.tree.root].map(({ target }) => target.breakpoints.statusOf(breakpoint));
    return statuses.find((each) => each?.verified) ?? this.verified.get(breakpoint) ?? statuses.find(Boolean);
  }

  async replace(group: Group, breakpoints: Breakpoint[]): Promise<void> {
    const { root, focus } = this.tree;
    if (!SHARED.includes(group.kind)) return focus.target.breakpoints.replace(group, breakpoints);
    if (!root.target.hasEnded || this.children.size === 0) await root.target.breakpoints.replace(group, breakpoints);
    this.shared.set(keyOf(group), [group, breakpoints]);
    await Promise.all(
      [...this.children].map(async (child) => {
        const sent = child.target.breakpoints.replace(group, breakpoints);
        // One that runs may be ending.
        await (child.target.stopped.size > 0 ? sent : settlesWithin(sent, RUNNING_CHILD_MS));
      }),
    );
  }

  async join(child: Process): Promise<void> {
    this.children.add(child);
    await Promise.all([...this.shared.values()].map((each) => child.target.breakpoints.replace(...each)));
  }

  leave(child: Process): void {
    this.children.delete(child);
    for (const breakpoint of child.target.breakpoints.all) {
      const status = child.target.breakpoints.statusOf(breakpoint);
      if (status?.verified) this.verified.set(breakpoint, status);
    }
  }
}
