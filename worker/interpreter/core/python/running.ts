/** The fragments that are under way. Each has copies of its variables, which a change from outside must reach. */
import { type Bridge, INSPECTOR_THREAD } from '../../../python/bridge';
import type { Value } from '../../../python/values';
import type { Binding } from '../../state/binding';

/** What each fragment was given, by the number under which the kernel knows its globals. */
const running = new Map<number, { bindings: Binding[]; values: unknown[] }>();
let lastNumber = 0;

export function beginFragment(bindings: Binding[], values: unknown[]): number {
  running.set(++lastNumber, { bindings, values });
  return lastNumber;
}

export function endFragment(number: number): void {
  running.delete(number);
}

/** Each fragment that has the variable goes on as if it had been given this value. */
export async function replaceCopies(python: Bridge, binding: Binding, value: Value): Promise<void> {
  for (const [number, { bindings, values }] of [...running]) {
    const at = bindings.indexOf(binding);
    if (at >= 0 && (await python.ask(INSPECTOR_THREAD, 'replaceVariable', number, at, value))) values[at] = value;
  }
}
