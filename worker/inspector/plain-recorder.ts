import type { Secrets } from '../../base/secrets';
import type { Run } from '../interpreter/run';
import type { Site, Suspension } from '../interpreter/state';
import type { WorkerEvent } from '../protocol/messages';
import type { PythonRaise } from '../python';
import { Breakpoints } from './breakpoints/breakpoints';
import { tracebackAt } from './exceptions';
import { readPythonVariables } from './python-frames';
import { PythonTracer, type TracerHost } from './python-tracer';
import { Recorder } from './recorder';

/** Keeps the history of a plain run. It stops nowhere, and of Python hears only the errors that end a thread. */
export class PlainRecorder extends Recorder implements TracerHost {
  readonly breakpoints: Breakpoints;
  readonly tracer: PythonTracer;

  constructor(run: Run, secrets: Secrets, report: (event: WorkerEvent) => void) {
    super(run, secrets, report);
    this.breakpoints = new Breakpoints(run.modules, this, () => ({}));
    this.tracer = new PythonTracer(run.python, run.lanes, this);
  }

  mayStep(): boolean {
    return false;
  }

  beforeLine(): Suspension {
    return undefined;
  }

  interrupted(): Suspension {
    return undefined;
  }

  async raised(site: Site, raise: PythonRaise): Promise<void> {
    await readPythonVariables(site);
    await this.logError(site, raise, tracebackAt(site));
  }
}
