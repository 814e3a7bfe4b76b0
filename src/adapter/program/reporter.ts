import type { DebugProtocol } from '@vscode/debugprotocol';
import { masked, type Masked } from '../../../base/masked';
import { OUTPUT_MARKER, type Secrets } from '../../../base/secrets';
import type { Diagnostic } from '../../../grammar/tree';
import type { OutputFields, OutputOrigin } from '../../../worker/protocol/output-origin';
import type { Snapshot } from '../../../worker/protocol/snapshot';
import type { SuiteResult } from '../../../worker/protocol/suites';
import type { Ending, RunEvent } from '../../run/run';
import { realPath } from '../../run/source-file';
import type { CallFeed } from '../calls/feed';
import type { Clients } from '../clients';
import type { ClientFormat } from '../client-format';
import { ShownOutput } from '../rerun/shown-output';
import { fillInAnswers } from '../stops/arrivals';
import type { Lanes } from '../stops/lanes';
import type { Terminal } from './terminal';

interface Parts {
  clients: Clients;
  terminal: Terminal;
  lanes: Lanes;
  calls: CallFeed;
  format: ClientFormat;
  secrets: Secrets;
}

/** Tells the clients what a run does: its events, its output, its progress and its end. */
export class Reporter {
  readonly shown = new ShownOutput<'stdout' | 'stderr' | 'console'>();
  beforeTerminated: (() => void) | undefined;
  /** By id: the event that will end it, at the latest with the run. */
  private readonly openProgress = new Map<string, 'progressEnd' | 'kediWaitEnd'>();

  constructor(private readonly parts: Parts) {}

  report(event: RunEvent): void {
    const { lanes, calls, format, secrets } = this.parts;
    switch (event.kind) {
      case 'laneStarted':
        return lanes.started(event.lane, secrets.mask(event.name));
      case 'laneExited':
        return lanes.exited(event.lane);
      case 'waitStarted':
        return this.startProgress(`wait-${event.id}`, secrets.mask(event.title), format.wantsWaits);
      case 'waitEnded':
        return this.endProgress(`wait-${event.id}`);
      case 'call':
        calls.answers.noteCall(event.call);
        return calls.update(event.call);
      case 'answerUsed':
        return calls.answers.noteUse(event.use);
      case 'answer':
        return calls.answers.keep(event.answer);
      case 'request':
        return calls.lastRequests.keep(event.call, event.rest);
      case 'place':
        return void (calls.lastRequests.place = event.place);
      case 'syntaxError':
        return this.diagnostics(realPath(event.path), [event.diagnostic]);
      case 'stopped':
        this.releaseOutput(true);
        return lanes.stop(event.stop);
      case 'suiteResult':
        return this.suiteResult(event.result);
      case 'settled':
        return this.showAnswers(event.lane, event.snapshot);
      // These are for a trace that is being written or opened.
      case 'clock':
      case 'entry':
      case 'piece':
      case 'recordedSources':
        return;
    }
  }

  private suiteResult({ name, line, failedLine, texts, ...rest }: SuiteResult): void {
    const { clients, format, secrets } = this.parts;
    const mask = (text?: string): Masked | undefined => (text === undefined ? undefined : secrets.mask(text));
    clients.event<{ body: SuiteResult }>('kediSuiteResult', {
      ...rest,
      name: secrets.mask(name),
      line: format.lineOut(line),
      failedLine: failedLine && format.lineOut(failedLine),
      texts: Object.fromEntries(Object.entries(texts).map(([part, text]) => [part, mask(text as string | undefined)])),
    });
  }

  private showAnswers(threadId: number, fresh: Snapshot): void {
    const { lanes, calls, clients, format } = this.parts;
    // The client may have resumed the lane meanwhile.
    if (!lanes.stopped.includes(threadId)) return;
    const view = lanes.stopOf(threadId);
    fillInAnswers(view, fresh);
    view.calls.adopt(calls.log.freeze());
    if (format.supportsInvalidated)
      clients.event<DebugProtocol.InvalidatedEvent>('invalidated', { areas: ['variables'], threadId });
  }

  /** On the way back to a place, it leaves out the lines that the last run showed. */
  programOutput(...[category, text, ...rest]: Parameters<Reporter['output']>): void {
    const unseen = this.shown.pass(category, text);
    if (unseen || !text) this.output(category, unseen, ...rest);
  }

  /** Shows the unfinished lines that it holds back, such as a question before an input. */
  releaseOutput(isBack: boolean): void {
    for (const [category, text] of this.shown.release(isBack)) this.output(category, text);
  }

  /** The program's two streams go to its terminal, if it has one. With `isDirect`, the owner has them as bytes. */
  output(category: 'stdout' | 'stderr' | 'console', output: Masked, isDirect = false, origin?: OutputOrigin): void {
    const { clients, terminal, format } = this.parts;
    if (category === 'console') return clients.output(category, output);
    const readers = isDirect ? clients.attached : terminal.write(category, output) ? undefined : clients;
    readers?.event<{ body: DebugProtocol.OutputEvent['body'] & OutputFields }>('output', {
      category,
      output,
      ...(origin && { source: format.sourceOut(origin.path), line: format.lineOut(origin.line) }),
      kediMoment: origin?.moment,
    });
  }

  /** Whole lines of the supervisor's own. */
  say(category: 'console' | 'stderr', text: string, data?: unknown): void {
    const output = masked`${this.parts.secrets.mask(text.trimEnd(), OUTPUT_MARKER)}\n`;
    if (data) this.parts.clients.output(category, output, data);
    else this.output(category, output);
  }

  /** Nothing can be set in a trace, and its lanes move together. */
  capabilities(isTrace: boolean): void {
    const capabilities = {
      supportsSetVariable: !isTrace,
      supportsSetExpression: !isTrace,
      supportsSingleThreadExecutionRequests: !isTrace,
    };
    this.parts.clients.event<{ body: { capabilities: typeof capabilities } }>('capabilities', { capabilities });
  }

  /** Does nothing if it has started already. With `asWait`, the client gets our own events in place of DAP's. */
  startProgress(progressId: string, title: Masked, asWait = false): void {
    const { clients, format } = this.parts;
    if (this.openProgress.has(progressId) || !(asWait || format.supportsProgress)) return;
    this.openProgress.set(progressId, asWait ? 'kediWaitEnd' : 'progressEnd');
    clients.event<DebugProtocol.ProgressStartEvent>(asWait ? 'kediWaitStart' : 'progressStart', { progressId, title });
  }

  endProgress(progressId: string): void {
    const event = this.openProgress.get(progressId);
    this.openProgress.delete(progressId);
    if (event) this.parts.clients.event<DebugProtocol.ProgressEndEvent>(event, { progressId });
  }

  endAllProgress(): void {
    for (const progressId of this.openProgress.keys()) this.endProgress(progressId);
  }

  diagnostics(path: string, diagnostics: Diagnostic[]): void {
    const { clients, format, secrets } = this.parts;
    if (!format.wantsDiagnostics) return;
    clients.event<{ body: { source: object; diagnostics: Diagnostic[] } }>('kediDiagnostics', {
      source: format.sourceOut(path),
      diagnostics: diagnostics.map(({ line, column, message, hint }) => ({
        line: format.lineOut(line),
        column: format.columnOut(column),
        message: secrets.mask(message),
        hint: secrets.mask(hint),
      })),
    });
  }

  /** Sums up a run's calls, and ends its waits and lanes. A restart says no more than this. */
  runEnded(last?: Snapshot): void {
    const { calls, lanes } = this.parts;
    this.releaseOutput(true);
    calls.end();
    const totals = calls.log.totals.describe();
    if (totals) this.say('console', totals);
    this.endAllProgress();
    lanes.end(last);
  }

  /** Forgets the last run, for a restart. */
  reset(): void {
    this.parts.lanes.reopen();
    this.parts.calls.clear();
    // Zed ends the session at an event of our own that has no body.
    this.parts.clients.event<{ body: object }>('kediRestarted', {});
  }

  /** With no `ending`, nothing was launched, and so nothing has exited. */
  terminated(ending?: Ending): void {
    const { clients, terminal } = this.parts;
    if (ending?.failure) this.say('stderr', ending.failure.message);
    this.runEnded(ending?.snapshot);
    terminal.close(ending?.exitCode);
    // The protocol's exit code is a signed 32-bit number, and Windows' is unsigned.
    if (ending) clients.event<DebugProtocol.ExitedEvent>('exited', { exitCode: ending.exitCode | 0 });
    this.beforeTerminated?.();
    clients.event('terminated');
  }
}
