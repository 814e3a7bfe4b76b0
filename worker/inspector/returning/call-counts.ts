/** Tells apart the calls of a procedure that one statement makes, as in `<f(1)> <f(2)>` or from a Python loop. */
import { getOrCreate } from '../../../base/maps';
import { type Activation, MODEL_FRAME, type Place, type Scope, type Site } from '../../interpreter/state';

export const isKedi = ({ isPython, name }: Pick<Activation, 'isPython' | 'name'>): boolean =>
  !isPython && name !== MODEL_FRAME;

/** The nearest Kedi statement below a frame. */
export function kediCaller({ caller }: Activation): Place | undefined {
  while (caller && !isKedi(caller.scope.activation)) caller = caller.scope.activation.caller;
  return caller;
}

export class CallCounts {
  private readonly labels = new WeakMap<Activation, string>();
  private readonly counts = new WeakMap<Scope, Map<string, number>>();
  private latest: Activation | undefined;

  /** Before each statement. */
  hear({ scope: { activation }, lane }: Site): void {
    if (activation === this.latest) return;
    this.latest = activation;
    const caller = kediCaller(activation);
    if (!caller || this.labels.has(activation)) return;
    // Threads call in no fixed order, so their arguments count too.
    const given = lane.kind === 'python-thread' ? (activation.entry?.given ?? []) : [];
    const words = given.map((value) => (typeof value === 'object' ? ' ' : ` ${String(value)}`)).join('');
    const counts = getOrCreate(this.counts, caller.scope, () => new Map<string, number>());
    const key = `${caller.at.line} ${activation.name}${words}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    this.labels.set(activation, `${count}${words}`);
  }

  of(activation: Activation): string {
    return this.labels.get(activation) ?? '1';
  }
}

export function passesOf(scope: Scope): number[] {
  const own = scope.chain().filter(({ activation, pass }) => activation === scope.activation && pass > 0);
  return own.map(({ pass }) => pass).reverse();
}
