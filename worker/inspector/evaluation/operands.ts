/** The names of an expression, in the form in which they cross to the kernel. */
import { sensitivityOf } from '../../../base/sensitivity';
import { Capture, type Scope } from '../../interpreter/state';
import { type ExpressionOperand, Float, PyObject } from '../../python';
import { describeReleased, PastObject, Renamed, type Shown } from '../snapshots/describing';
import type { ModelScopes } from '../snapshots/model-scopes';
import { operandOfCopy } from './copies';

const NAME = /[\p{ID_Start}_]\p{ID_Continue}*/gu;

/** Every word of the source is taken for a name, since an operand that is not read costs the kernel nothing. */
export function wordsIn(source: string): string[] {
  return [...new Set(source.normalize('NFKC').match(NAME))];
}

export class Operands {
  readonly named: [name: string, ExpressionOperand][] = [];
  /** By the numbers in `pending` operands. */
  readonly pending: Capture[] = [];

  add(name: string, value: Shown): void {
    this.named.push([name, this.of(value)]);
  }

  addMentioned(source: string, scope: Scope, modelScopes: ModelScopes = {}, isPast = false): void {
    const { activation } = scope;
    for (const name of wordsIn(source)) {
      const binding = scope.find(name);
      if (binding) this.add(name, binding.peek);
      else if (activation.findProcedure(name)) this.named.push([name, ['procedure', name]]);
      else if (!activation.module.preludeNames.has(name)) {
        const shown =
          activation.findType(name) ??
          Object.values(modelScopes).find((entries) => entries && Object.hasOwn(entries, name))?.[name];
        if (shown !== undefined) this.add(name, shown);
      } else if (isPast) this.named.push([name, ['unchanging', activation.module.source.path, name]]);
    }
  }

  of(shown: Shown): ExpressionOperand {
    if (typeof shown === 'number') return ['value', Number.isInteger(shown) ? shown : new Float(shown)];
    if (typeof shown !== 'object' || shown === null || shown instanceof Float) return ['value', shown];
    if (shown instanceof Renamed) return ['sensitive', shown.sensitivity, this.of(shown.value)];
    if (shown instanceof Capture) return this.ofCapture(shown);
    if (shown instanceof PastObject) return operandOfCopy(shown.describe());
    if (shown instanceof PyObject) return shown.isReleased ? operandOfCopy(describeReleased(shown)) : ['value', shown];
    const entries = Object.entries(shown).filter((entry): entry is [string, Shown] => entry[1] !== undefined);
    return Array.isArray(shown)
      ? ['list', entries.map(([, value]) => this.of(value))]
      : ['dict', entries.map(([key, value]) => [key, this.of(value)])];
  }

  private ofCapture(capture: Capture): ExpressionOperand {
    const { name, shownState, value } = capture;
    if (shownState === 'pending') return ['pending', this.pending.push(capture) - 1];
    if (shownState === 'failed') return ['unavailable', `the call that was to fill [${name}] has failed`];
    const sensitivity = sensitivityOf(name);
    return sensitivity === 'none' ? this.of(value) : ['sensitive', sensitivity, this.of(value)];
  }
}
