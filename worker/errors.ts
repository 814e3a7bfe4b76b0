import { notSupported } from '../base/refusals';
import type { PyObject } from './python/values';

export interface PythonFrame {
  path: string;
  line: number;
  name: string;
}

/** An error of the program's, named by the Python class that a Kedi programmer would catch. */
export class KediError extends Error {
  /** The Python exception that this began as. Python that calls the failed procedure gets the same object. */
  exception?: PyObject;
  /** The Python frames that it has just left, outermost first, until the interpreter files them. */
  pythonFrames: PythonFrame[] = [];
  /** Set by `sys.exit`, which ends a run without being a failure. */
  exitCode?: number;
  /** The names of its Python class and all of its bases, once Python has seen it. */
  classes?: string[];
  /** The id of the model call that failed with it first. */
  call?: number;
  /** Errors that share this have one cause, wherever they are raised, and are reported as one. */
  commonCause?: string;
  /** Adds to the message what is too slow to work out for an error that nobody sees. */
  elaborate?: () => void;
  /** Where a file's Python, or Kedi that Python has parsed, could not be compiled. Kedi's comes with words of its own. */
  syntax?: { path: string; line: number; column: number; message?: string; hint?: string };
  /** It began as the failure of a query, of which the listener was told there. */
  wasAnnounced?: boolean;
  /** What Python finds on the exception. */
  attributes?: Record<string, string | number>;

  constructor(
    readonly type: string,
    message: string,
  ) {
    super(message);
  }

  /** Whether an `except` for one of these classes would catch it. */
  isAny(names: string[]): boolean {
    return (this.classes ?? [this.type, 'Exception']).some((name) => names.includes(name));
  }
}

/** Ends the message for an unknown name. Many programs are written for a Python host that injects some. */
export const GLOBALS_HINT = ' (a name that a Python host supplies can be given as "globals" in the launch)';

export function unsupported(feature: string): KediError {
  return new KediError('NotImplementedError', notSupported(feature));
}

/** Anything else that is thrown is a fault of ours or a limit of Node's, which users see without our stack. */
export function asKediError(error: unknown): KediError {
  if (error instanceof KediError) return error;
  return new KediError('KediExecutionError', error instanceof Error ? error.message : String(error));
}
