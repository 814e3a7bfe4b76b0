import type { DebugProtocol } from '@vscode/debugprotocol';
import { OUTPUT_MARKER } from '../../../base/secrets';
import type { Snapshot } from '../../../worker/protocol/snapshot';
import type { Ending, RunEvent } from '../../run/run';
import type { Session } from '../session';

/** Tells the clients what a run does: its events, its output and its end. */
export class Announcer {
  constructor(private readonly session: Session) {}

  announce(event: RunEvent): void {
    const { lanes, calls, controls, progress, secrets } = this.session;
    switch (event.kind) {
      case 'laneStarted':
        return lanes.started(event.lane, secrets.mask(event.name));
      case 'laneExited':
        return lanes.exited(event.lane);
      case 'waitStarted':
        return progress.startWait(`wait-${event.id}`, secrets.mask(event.title));
      case 'waitEnded':
        return progress.end(`wait-${event.id}`);
      case 'call':
        return calls.update(event.call);
      case 'answer':
        return calls.answers.keep(event.answer);
      case 'stopped':
        // A step or a pause may still be on its way when a guest leaves.
        if (!controls.isAttended) return controls.release(event.stop.lane);
        calls.noteStop(event.stop);
        return lanes.stop(event.stop);
      default:
        return event satisfies never;
    }
  }

  /** The program's two streams go to its terminal, if it has one. */
  output(category: 'stdout' | 'stderr' | 'console', masked: string): void {
    if (category !== 'console' && this.session.terminal.write(category, masked)) return;
    this.session.clients.output(category, masked);
  }

  /** Whole lines of the supervisor's own. */
  say(category: 'console' | 'stderr', text: string): void {
    this.output(category, `${this.session.secrets.mask(text.trimEnd(), OUTPUT_MARKER)}\n`);
  }

  /** Sums up a run's calls, and ends its waits and lanes. A restart says no more than this. */
  runEnded(last?: Snapshot): void {
    const { calls, progress, lanes } = this.session;
    calls.end();
    const totals = calls.log.totals.describe();
    if (totals) this.say('console', totals);
    progress.endAll();
    lanes.end(last);
  }

  /** With no `ending`, nothing was launched, and so nothing has exited. */
  terminated(ending?: Ending): void {
    const { clients, terminal } = this.session;
    if (ending?.failure) this.say('stderr', ending.failure.message);
    this.runEnded(ending?.snapshot);
    terminal.close(ending?.exitCode);
    if (ending) clients.event<DebugProtocol.ExitedEvent>('exited', { exitCode: ending.exitCode });
    clients.event('terminated');
  }
}
