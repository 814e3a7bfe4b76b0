/** The result of a procedure that a step has left. */
import { masked } from '../../base/masked';
import { type Activation, type Place, type Site, stackOf } from '../interpreter/state';
import type { Row } from '../protocol/snapshot';
import { drop, hold, PyObject, type Value } from '../python';

export interface Returned {
  /** The procedure's. */
  name: string;
  value: Value;
}

/** Lasts for one step. Calls that the step passes over whole are not followed. */
export class ReturnTracker {
  private readonly underWay: Set<Activation>;
  private last?: { activation: Activation; value: Value };
  private held: Value = null;

  constructor(from: Site) {
    this.underWay = new Set(stackOf(from).map(({ scope }) => scope.activation));
  }

  returned(activation: Activation, value: Value): void {
    if (!this.underWay.has(activation)) return;
    this.end();
    this.last = { activation, value };
    // An instance may have a finalizer, which a step must not delay, so its copy is shown if it is gone by then.
    if (value instanceof PyObject && (value.exact || value.copy === undefined)) this.held = hold(value);
  }

  end(): void {
    drop(this.held);
    this.held = null;
  }

  /** Only the Kedi frame that got the result shows it, or the Python that this frame runs. */
  shownAt(site: Site): Returned | undefined {
    const { last } = this;
    if (!last || kediFrameOf(last.activation.caller) !== kediFrameOf(site)) return undefined;
    return { name: last.activation.name, value: last.value };
  }
}

function kediFrameOf(site: Place | undefined): Activation | undefined {
  const activation = site?.scope.activation;
  return activation?.isPython ? kediFrameOf(activation.caller) : activation;
}

/**
 * The row was made under the procedure's own name, by which it is redacted. No watch path reaches it. Locals that are
 * paged go without, since it would shift their positions.
 */
export function withReturnRow(locals: Row[], returned: Row[]): Row[] {
  if (locals.at(-1)?.rest) return locals;
  return [
    ...returned.map((row) => ({ ...row, name: masked`(return) ${row.name}`, access: undefined, returnOf: row.name })),
    ...locals,
  ];
}
