/** What the extension knows of one session's latest run, from the adapter's own messages. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import type * as vscode from 'vscode';
import type { CallDetails } from '../../../../worker/protocol/call-feed';
import { programOf } from '../launch';
import type { CallStore } from '../model-calls/call-store';
import type { WatchedSession } from '../model-calls/watched-session';
import { isTrace } from '../traces/files';

export const startsProgram = ({ request, program }: vscode.DebugConfiguration): boolean =>
  request === 'launch' && !isTrace(program);

export class Run implements vscode.DebugAdapterTracker {
  /** With its variables substituted. The editor's own Restart may bring a new one. */
  launch: vscode.DebugConfiguration;
  /** The session's answers, which only an adapter can read. They come as the session ends. */
  sealed: string | undefined;
  /** In any of the session's runs. */
  hasCalled = false;
  isOver = false;

  constructor(
    private readonly watched: WatchedSession,
    private readonly on: { initialized: (run: Run) => void; ended: (run: Run) => void },
  ) {
    this.launch = watched.session.configuration;
  }

  get session(): vscode.DebugSession {
    return this.watched.session;
  }

  get calls(): CallStore {
    return this.watched.calls;
  }

  /** The same for all launches that run the same thing. */
  get job(): string {
    const { module, args, test, eval: evaluation, row } = this.launch as Record<string, unknown>;
    return JSON.stringify([programOf(this.launch), module, args, test, evaluation, row]);
  }

  /** The calls with their texts, the oldest first. */
  *details(): Generator<CallDetails> {
    for (const id of this.calls.ids) {
      const call = this.calls.details(id);
      if (call) yield call;
    }
  }

  onWillReceiveMessage(request: DebugProtocol.RestartRequest): void {
    const launch = request.command === 'restart' && request.arguments?.arguments;
    if (launch) this.launch = launch as vscode.DebugConfiguration;
  }

  onDidSendMessage(message: Partial<DebugProtocol.Event>): void {
    const { event } = message;
    if (event === 'initialized') this.on.initialized(this);
    else if (event === 'kediModelCall') this.hasCalled = true;
    else if (event === 'kediAnswers') this.sealed = (message.body as { sealed: string }).sealed;
    else if (event === 'terminated') this.onWillStopSession();
  }

  onWillStopSession(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.on.ended(this);
  }
}
