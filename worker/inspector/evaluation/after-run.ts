/** Expressions after the run: what its worker leaves behind, and how another worker evaluates on that. */
import { limits } from '../../../base/limits';
import { Secrets } from '../../../base/secrets';
import { budgets } from '../../protocol/budgets';
import type { Evaluation, ExpressionQuery, KeptValues } from '../../protocol/evaluation';
import type { PythonChoice } from '../../protocol/messages';
import { type DescriptionOf, RowMaker } from '../../protocol/rows';
import type { Snapshot } from '../../protocol/snapshot';
import { Bridge, type Description, type ExpressionOperand, type PyObject } from '../../python';
import type { KernelProcess } from '../../python/kernel-process';
import type { Entry, Shown } from '../snapshots/describing';
import { operandOfCopy } from './copies';
import { evaluateWith } from './evaluate';
import { Operands, wordsIn } from './operands';
import { evaluationOf } from './results';

/** `descriptions` are those behind the snapshot's `rows`. */
export function keptOf({ frames }: Snapshot, descriptions: Description[]): Omit<KeptValues, 'secrets'> {
  const [top] = frames;
  const prelude = top?.scopes.filter(({ kind }) => kind === 'python') ?? [];
  return {
    scopes: descriptions.map(scopeOf),
    frames: frames.map((frame) =>
      [...frame.scopes, ...(frame !== top && frame.path === top?.path ? prelude : [])].map(({ rows }) => rows),
    ),
  };
}

/** A variable that did not fit still hides an outer one of its name. */
function scopeOf(scope: Description): DescriptionOf<never> {
  const { children = [], ...rest } = withoutObjects(scope);
  for (const [name] of (scope.leftOut ?? []) as Entry[]) children.push([name, 'name', { type: 'variable' }]);
  return { ...rest, children };
}

function withoutObjects(description: Description): DescriptionOf<never> {
  const { whole, capture, children, promised } = description;
  const { type, text, standIn, size, indexed, record, positional, cycle, sensitivity } = description;
  return {
    ...{ type, standIn, size, indexed, record, positional, cycle, sensitivity },
    text: text?.slice(0, budgets.modelStringChars),
    // It only has to say that the text is whole.
    whole: typeof whole === 'string' && whole.length <= budgets.modelStringChars ? '' : undefined,
    capture: capture && { name: capture.name, callId: capture.callId },
    children: children?.map(([name, access, child]) => [name, access, withoutObjects(child)]),
    promised: promised && withoutObjects(promised),
  };
}

/** In a Python that has run nothing of the program, and that ends with this process. */
export function evaluateKept(
  kept: KeptValues,
  query: ExpressionQuery,
  python: PythonChoice,
  kernel?: KernelProcess,
): Promise<Evaluation> {
  const secrets = new Secrets(kept.secrets);
  const operands = new Operands();
  const entries = (kept.frames[query.frame] ?? []).flatMap((at) => kept.scopes[at]?.children ?? []);
  for (const name of wordsIn(query.source)) {
    const copy = entries.find(([each]) => each === name)?.[2];
    if (copy) operands.named.push([name, operandOf(name, copy)]);
    else if (query.data && Object.hasOwn(query.data, name)) operands.add(name, query.data[name] as Shown);
  }
  return new Promise((resolve, reject) => {
    const bridge: Bridge = new Bridge({
      choosePython: () => Promise.resolve(python),
      earlyKernel: kernel,
      configuration: () => {
        const ignored = bridge.addCallback({ call: () => Promise.resolve(null) });
        return [import.meta.dirname + '/', [], [], limits.pythonMessageBytes, ignored, ignored];
      },
      dotenv: { isOff: true, launched: [], removed: [] },
      dotenvRead: () => Promise.resolve(),
      environmentChanged: () => undefined,
      died: () => reject(new Error('Python ended before it had evaluated the expression.')),
    });
    const maker = new RowMaker<PyObject>(secrets, false);
    evaluateWith(bridge, query.source, operands, { secrets })
      .then((outcome) => evaluationOf(outcome, bridge, maker, budgets.modelStringChars))
      .then(resolve, reject);
  });
}

function operandOf(name: string, copy: Description): ExpressionOperand {
  return copy.type === 'module' || copy.type === 'type' ? ['imported', copy.type, name] : operandOfCopy(copy);
}
