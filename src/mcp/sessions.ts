import { limits } from '../../base/limits';
import type { RequestedBreakpoints } from './adapter';
import type { Plan } from './plan';
import { Session } from './session';
import type { Input } from './input';

/** One call of the tool. */
export interface Call {
  input: Input;
  sessions: Sessions;
  /** The one that the call names, or the latest. Reading it throws if there is none. Its secrets mask the reply. */
  session: Session;
  timeoutMs: number;
  /** Aborts once nobody will read the reply. */
  signal: AbortSignal;
}

/** Gives the reply's lines, or throws a sentence for the agent. */
export type Run = (call: Call) => string[] | Promise<string[]>;

/** The server's sessions, oldest first. One whose program has ended stays until it is terminated or room is needed. */
export class Sessions {
  private readonly byId = new Map<string, Session>();
  private readonly ending = new Set<Promise<void>>();
  private opened = 0;
  private isClosed = false;

  get all(): Session[] {
    return [...this.byId.values()];
  }

  open(plan: Plan, wanted: RequestedBreakpoints): Session {
    if (this.isClosed) throw new Error('The server is ending.');
    if (this.byId.size >= limits.agentSessions) {
      const spare = this.all.find((session) => session.isOver);
      if (!spare)
        throw new Error(`${limits.agentSessions} sessions are open, which is the limit; terminate one first.`);
      void this.end(spare);
    }
    const session = new Session(`s${++this.opened}`, plan, wanted);
    this.byId.set(session.id, session);
    return session;
  }

  /** `s1` is a session with all its processes, and `s1.2` is that session with one of them in focus. */
  find(id: string | undefined): Session {
    const [, treeId, member] = /^(.*?)(?:\.(\d+))?$/.exec(id ?? '') ?? [];
    const session = id === undefined ? this.all.at(-1) : this.byId.get(treeId ?? id);
    session?.address(member === undefined ? undefined : Number(member));
    if (session) return session;
    const others = this.byId.size > 0 ? `there are ${[...this.byId.keys()].join(', ')}` : 'start one with launch';
    throw new Error(`There is no session${id === undefined ? '' : ` "${id}"`}; ${others}.`);
  }

  end(session: Session): Promise<void> {
    this.byId.delete(session.id);
    const ended = session.end().finally(() => this.ending.delete(ended));
    this.ending.add(ended);
    return ended;
  }

  async endAll(): Promise<void> {
    this.isClosed = true;
    for (const session of this.all) void this.end(session);
    await Promise.all(this.ending);
  }
}
