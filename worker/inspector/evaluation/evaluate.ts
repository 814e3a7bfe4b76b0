/** Evaluates an expression of the debugger. It runs none of the program's code, changes nothing and never waits. */
import { limits } from '../../../base/limits';
import type { Masked } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import { type Sensitivity, STEM } from '../../../base/sensitivity';
import { Capture, type Site } from '../../interpreter/state';
import { budgets } from '../../protocol/budgets';
import { type Bridge, type ExpressionSettings, INSPECTOR_THREAD, type RefusalReason, type Value } from '../../python';
import type { ModelScopes } from '../snapshots/model-scopes';
import { Operands } from './operands';
import { sensitivityAt, touchesSecret } from './reads';

export type Outcome =
  /** It comes with a hold, unless `Bridge.inspect` drops that. It must be shown with this sensitivity, as a `Renamed`. */
  | { kind: 'value'; value: Value; sensitivity: Sensitivity }
  | { kind: 'redacted' }
  /** It needs these answers. When they have come, it may need others. */
  | { kind: 'waiting'; captures: Capture[] }
  /** The message is a clause, such as `it would run Order.total`, or Python's error. */
  | { kind: 'refused'; reason: RefusalReason; message: Masked };

export interface EvaluationOptions {
  secrets: Secrets;
  /** Their names come after the variables and the prelude's. */
  modelScopes?: ModelScopes;
  /** Gives whether the value is true, as a condition needs. */
  asTruth?: boolean;
  /** The site is one of the history, so the prelude's values of now do not belong to it. */
  isPast?: boolean;
}

/** What stands in for the bridge where there is no Python, as in a trace, evaluates by itself. */
export interface OwnEvaluator {
  evaluateAt(site: Site, source: string, options: EvaluationOptions): Outcome;
}

export function evaluateAt(site: Site, source: string, options: EvaluationOptions): Promise<Outcome> {
  const { lane, scope } = site;
  const outcome = (lane.bridge as Partial<OwnEvaluator>).evaluateAt?.(site, source, options);
  if (outcome) return Promise.resolve(outcome);
  const operands = new Operands();
  operands.addMentioned(source, scope, options.modelScopes, options.isPast);
  const surroundings = { prelude: scope.activation.module.source.path, context: lane.bridge.contextOf(lane.thread) };
  return evaluateWith(lane.bridge, source, operands, { ...options, ...surroundings });
}

/** What the kernel's guards need to know. */
export function guardSettings(
  secrets: Secrets,
): Pick<ExpressionSettings, 'steps' | 'textChars' | 'stem' | 'ofNumbers'> {
  const { expressionSteps: steps, expressionTextChars: textChars } = limits;
  return { steps, textChars, stem: STEM, ofNumbers: secrets.mayBeNumber };
}

export async function evaluateWith(
  python: Bridge,
  source: string,
  operands: Operands,
  options: Omit<EvaluationOptions, 'modelScopes'> & Partial<Pick<ExpressionSettings, 'prelude' | 'context'>>,
): Promise<Outcome> {
  const { secrets, asTruth = false, prelude = null, context = null } = options;
  const refused = (reason: RefusalReason, message: string): Outcome => ({
    kind: 'refused',
    reason,
    message: secrets.maskUpTo(message, budgets.stringChars),
  });
  const settings: ExpressionSettings = { ...guardSettings(secrets), asTruth, prelude, context, promised: [] };
  for (;;) {
    const { outcome, ...reads } = await python.ask(INSPECTOR_THREAD, 'evaluate', source, operands.named, settings);
    if (touchesSecret(reads, secrets)) return { kind: 'redacted' };
    switch (outcome[0]) {
      case 'value':
        return { kind: 'value', value: outcome[1], sensitivity: sensitivityAt(outcome[2]) };
      case 'refused':
        return refused(outcome[1], outcome[2]);
      case 'unknown':
        return refused('unavailable', `there is no variable '${outcome[1]}' here`);
      case 'pending':
        return { kind: 'waiting', captures: [operands.pending[outcome[1]] as Capture] };
      case 'promise': {
        // Python holds a raw promise only by number; what became of it is known here.
        const capture = python.callbackNumbered(outcome[1])?.subject;
        if (!(capture instanceof Capture)) return refused('unavailable', 'it reads a promise that is gone');
        settings.promised.push([outcome[1], operands.of(capture)]);
      }
    }
  }
}
