/**
 * Spares a simple fragment over small exact values its trip to CPython.
 *
 * The evaluator has no effects, so at the first doubt it gives up and CPython runs the whole fragment. Every error is
 * therefore CPython's own.
 */
import type { SimpleFragment } from '../../../../grammar/expression-tree';
import { evaluate, giveUp, type ScalarNames } from '../../../expressions/evaluate';
import type { Scalar } from '../../../expressions/scalars';
import { Float, SHORT_TEXT_CHARS, type Value } from '../../../python';
import { Capture, type Scope } from '../../state';

/** After this many failures in a row, trying costs more than it saves. */
const MAX_MISSES = 16;

function isSmall(value: Value | Capture | undefined): value is Scalar {
  if (typeof value === 'number' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'string') return value.length <= SHORT_TEXT_CHARS && value.isWellFormed();
  return value instanceof Float && !Number.isNaN(value.value);
}

export class Shortcut implements ScalarNames {
  private scope: Scope | undefined;
  private misses = 0;

  constructor(readonly fragment: SimpleFragment) {}

  /** The fragment's value, or the one that it assigns. Undefined where CPython has to run it. */
  take(scope: Scope): Value | undefined {
    if (this.misses === MAX_MISSES) return undefined;
    const { value, target } = this.fragment;
    this.scope = scope;
    try {
      if (target !== undefined) this.read(target);
      const result = evaluate(value, this);
      if (!isSmall(result)) giveUp();
      this.misses = 0;
      return result;
    } catch {
      this.misses++;
      return undefined;
    } finally {
      this.scope = undefined;
    }
  }

  read(name: string): Scalar {
    const bound = this.scope?.find(name)?.peek;
    if (isSmall(bound)) return bound;
    return bound instanceof Capture && bound.state === 'filled' && isSmall(bound.value) ? bound.value : giveUp();
  }

  /** The program may have given it another meaning, even through `builtins`. */
  isBuiltIn(): boolean {
    return false;
  }
}
