import { installCommand } from '../../base/python-packages';
import { asKediError, GLOBALS_HINT, KediError, type PythonFrame } from '../errors';
import { drop } from './holds';
import type { PyObject } from './values';

/** An error is known again while it unwinds, so only the latest few are remembered. */
const REMEMBERED_ERRORS = 256;

export interface KernelFailure {
  type: string;
  classes: string[];
  message: string;
  frames: PythonFrame[];
  exception: PyObject;
  /** Set when the exception stands for an error that we raised in Python. */
  number: number | null;
  wasAnnounced: boolean;
  exitCode?: number;
  syntax?: KediError['syntax'];
  missingModule?: { name: string; python: string; hasPip: boolean };
}

/** Carries errors across the bridge, so that one which passes through Python comes back as itself. */
export class Failures {
  private readonly raised = new Map<number, KediError>();
  private count = 0;

  constructor(private readonly onNew: (error: KediError) => void) {}

  toPython(thrown: unknown): object {
    const error = asKediError(thrown);
    const number = ++this.count;
    this.raised.set(number, error).delete(number - REMEMBERED_ERRORS);
    const { type, message, exception, attributes } = error;
    return { number, type, message, exception, attributes };
  }

  fromPython(failure: KernelFailure): KediError {
    const known = this.raised.get(failure.number ?? 0);
    const error = known ?? new KediError(failure.type, explain(failure));
    drop(error.exception);
    error.exception = failure.exception;
    error.classes = failure.classes;
    error.pythonFrames = failure.frames;
    error.wasAnnounced = failure.wasAnnounced;
    error.exitCode = failure.exitCode;
    error.syntax = failure.syntax;
    if (!known) this.onNew(error);
    return error;
  }
}

function explain({ type, message, missingModule }: KernelFailure): string {
  if (type === 'NameError') return message + GLOBALS_HINT;
  if (!missingModule) return message;
  const { name, python, hasPip } = missingModule;
  return `${message}. If it is a package of that name, install it with: ${installCommand(python, hasPip, name)}`;
}

/** The errors that may be raised again, as a failed call's is in everything that reads its captures. */
const lasting = new WeakSet<object>();

export function keepException(thrown: unknown): void {
  if (thrown instanceof KediError) lasting.add(thrown);
}

/** For an error that has been handled or handed to Python. Its exception holds the frames that it passed through. */
export function dropException(thrown: unknown): void {
  if (!(thrown instanceof KediError) || lasting.has(thrown)) return;
  drop(thrown.exception);
  thrown.exception = undefined;
}
