import { systemPythons } from '../../base/installations';
import type { PythonChoice } from '../../worker/protocol/messages';
import { messageOf } from '../failures';
import { ManagedEnvironment } from './managed';
import { type PythonSettings, selectPython, type Variables } from './selection';
import type { SetUpHost } from './set-up';

export interface ChosenPython extends PythonChoice {
  /** It stands in for a managed environment that could not be made. */
  isFallback?: boolean;
}

/** The Python for embedded code. The managed environment is set up first, if that is the one and it needs it. */
export async function choosePython(settings: PythonSettings, host: SetUpHost): Promise<ChosenPython> {
  const ready = readyPython(settings);
  if (ready) return ready;
  const managed = new ManagedEnvironment(settings.env);
  const { setUp } = await import('./set-up');
  try {
    await setUp(managed, settings.env, host);
  } catch (error) {
    host.signal.throwIfAborted();
    return fallbackPython(messageOf(error), settings.env);
  }
  return managedPython(managed, selectPython(settings).chosenBy);
}

/** The same Python, if it needs no setting up. */
export function readyPython(settings: PythonSettings): PythonChoice | undefined {
  const selection = selectPython(settings);
  if (selection.command !== undefined) return selection;
  const managed = new ManagedEnvironment(settings.env);
  return managed.state() === 'ready' ? managedPython(managed, selection.chosenBy) : undefined;
}

/** Adds Monty if the chosen Python is the managed one and lacks it. Any other is left as it is. */
export async function provideSandbox(settings: PythonSettings, chosen: PythonChoice, host: SetUpHost): Promise<void> {
  if (selectPython(settings).command !== undefined) return;
  const managed = new ManagedEnvironment(settings.env);
  if (chosen.command !== managed.python || !managed.lacksSandbox()) return;
  const { addSandbox } = await import('./set-up');
  await addSandbox(managed, settings.env, host);
}

export function managedPython({ python }: ManagedEnvironment, chosenBy: string): ChosenPython {
  return { command: python, chosenBy: `${chosenBy} (the managed environment)` };
}

export const BY_FALLBACK = 'falling back to PATH';

export function fallbackPython(obstacle: string, env: Variables): ChosenPython {
  const chosenBy = `${BY_FALLBACK}, as the managed environment cannot be set up: ${obstacle}`;
  return { command: systemPythons(env.PATH)[0], chosenBy, isFallback: true };
}
