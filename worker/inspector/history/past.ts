/** Builds a moment of the log into a site again, so that whatever reads the present can read the past. */
import { Activation, Binding, INITIAL_CONFIGURATION, type Lane, Scope, type Site } from '../../interpreter/state';
import type { Description, Value } from '../../python';
import { describeCopy, describeScalar, PastObject } from '../snapshots/describing';
import type { Moment, PastPlace, PastScope } from './log';
import { Captured, Copy, type PastValue, type PastVariable, type Scalar, type Versions } from './versions';

function valueOf(past: PastValue, moment: Moment): Value {
  if (!(past instanceof Captured || past instanceof Copy)) return past;
  const { value, capture } = past instanceof Captured ? past : { value: past, capture: undefined };
  return new PastObject(() => ({ ...describePast(value, moment), capture }));
}

function describePast(value: Scalar | Copy, moment: Moment): Description {
  if (!(value instanceof Copy)) return describeScalar(value);
  if (value.json === undefined) return { type: value.type, text: '<not captured>', standIn: true };
  const description = describeCopy(value.json);
  const mayHaveChanged = description.size !== undefined && value.fragments < moment.fragments;
  return { ...description, takenAtLine: mayHaveChanged ? value.line : undefined };
}

/** In the order of their declarations. */
function variablesOf({ latest }: PastScope): PastVariable[] {
  const variables: PastVariable[] = [];
  for (let variable = latest; variable; variable = variable.earlier) variables.push(variable);
  return variables.reverse();
}

/** `withAnswers` fills in the captures that were pending then, as for a condition, which would have waited. */
export function siteAt(moment: Moment, versions: Versions, lane: Lane, withAnswers = false): Site {
  const scopes = new Map<PastScope, Scope>();
  const siteOf = ({ pastScope, at }: PastPlace): Site => ({ lane, scope: scopeOf(pastScope), at });

  function scopeOf(pastScope: PastScope): Scope {
    const known = scopes.get(pastScope);
    if (known) return known;
    const { frame } = pastScope;
    const { name, module, caller, isPython } = frame;
    const parent = pastScope.parent && scopeOf(pastScope.parent);
    const activation =
      parent && pastScope.parent?.frame === frame
        ? parent.activation
        : new Activation(name, module, parent?.activation, caller && siteOf(caller), isPython);
    const scope = new Scope(parent, activation, INITIAL_CONFIGURATION);
    for (const variable of variablesOf(pastScope)) {
      const then = versions.valueAt(variable, moment.number);
      const past = withAnswers && then instanceof Captured ? (then.answer ?? then) : then;
      if (past !== undefined) scope.variables.set(variable.name, new Binding(valueOf(past, moment)));
    }
    scopes.set(pastScope, scope);
    return scope;
  }
  return siteOf(moment);
}
