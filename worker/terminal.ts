import type { ApprovalRequest, WorkerEvent } from './protocol/messages';

/** The terminal as the program sees it. It is the supervisor's, and is asked for one thing at a time. */
export class Terminal {
  private lastTurn: Promise<unknown> = Promise.resolve();
  private readonly alwaysAllowed = new Set<string>();
  /** Takes the supervisor's answer to the latest `input` event. */
  supply: (text: string | null) => void = () => undefined;

  constructor(private readonly report: (event: WorkerEvent) => void) {}

  /** Null at the end of the input. */
  readInput(): Promise<string | null> {
    return this.inTurn(() => this.read());
  }

  /** Whether a person allows a tool call. Undefined when nobody is there to ask. */
  approve(request: ApprovalRequest): Promise<boolean | undefined> {
    const permission = `${request.risk} ${request.tool}`;
    return this.inTurn(async () => {
      if (this.alwaysAllowed.has(permission)) return true;
      const answer = (await this.read(request))?.trim().toLowerCase();
      if (answer === 'a' || answer === 'always') this.alwaysAllowed.add(permission);
      return answer === undefined
        ? undefined
        : this.alwaysAllowed.has(permission) || answer === 'y' || answer === 'yes';
    });
  }

  private read(approval?: ApprovalRequest): Promise<string | null> {
    return new Promise((resolve) => {
      this.supply = resolve;
      this.report({ kind: 'input', approval });
    });
  }

  private inTurn<Result>(ask: () => Promise<Result>): Promise<Result> {
    const turn = this.lastTurn.then(ask);
    this.lastTurn = turn;
    return turn;
  }
}
