import { closeSync, fstatSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { reachesWholeJob } from '../../base/platform';
import type { WorkerProcess } from '../run/worker-process';
import type { ProgramOutput } from './program-output';

/**
 * One event often brings a signal twice: `npx` and `timeout` pass on what our process group gets anyway. The program
 * gets it only after this long, so whatever is sent in answer to the program counts as a second signal.
 */
const DUPLICATE_MS = 40;

/** The signals of a plain run. The first is the program's, and the second ends it by force. */
export class PlainRunSignals {
  private state: 'none' | 'delayed' | 'passed' | 'forced' = 'none';

  constructor(
    private readonly worker: WorkerProcess,
    private readonly output: ProgramOutput,
  ) {}

  get hasCome(): boolean {
    return this.state !== 'none';
  }

  /** Says whether the program deals with the signal. If not, the run is to end now. */
  async offer(signal: NodeJS.Signals): Promise<boolean> {
    if (signal === 'SIGHUP' && !process.listeners('exit').includes(leaveTerminal)) process.on('exit', leaveTerminal);
    if (this.state === 'delayed') return true;
    if (this.state !== 'none') {
      this.state = 'forced';
      void this.worker.end();
      return false;
    }
    this.state = 'delayed';
    const [toChildren] = await Promise.all([reachesWholeJob(signal), delay(DUPLICATE_MS)]);
    this.state = 'passed';
    // Only now, or a program that writes fast would fill the room before it has the signal.
    this.output.makeRoom();
    return this.worker.passSignal(signal, toChildren);
  }

  /** Gives the readers what the program wrote while it ended. */
  async flush(): Promise<void> {
    if (this.state !== 'forced') await this.output.flush();
  }
}

/** As it exits, Node restores the settings of a terminal that is still open, and aborts if that has hung up. */
function leaveTerminal(): void {
  for (const descriptor of [0, 1, 2]) if (fstatSync(descriptor).isCharacterDevice()) closeSync(descriptor);
}
