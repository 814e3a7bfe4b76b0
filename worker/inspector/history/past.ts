/** Builds a moment of the history into a site again, so that whatever reads the present can read the past. */
import { VALUE_MARKER } from '../../../base/secrets';
import {
  Activation,
  Binding,
  INITIAL_CONFIGURATION,
  type Lane,
  type Modules,
  Scope,
  type Site,
} from '../../interpreter/state';
import { DamagedBlock } from '../../protocol/history/block';
import { readCopy, standIn } from '../../protocol/history/copies';
import type {
  EventId,
  HistoryEvent,
  PastPlace,
  PastScope,
  PastValue,
  PastVariable,
} from '../../protocol/history/events';
import type { History } from '../../protocol/history/history';
import { type Description, Float, type Value } from '../../python';
import { describeScalar, PastObject } from '../snapshots/describing';

type Past = Pick<PastVariable, 'value' | 'capture' | 'takenAtLine'>;

export class PastBinding extends Binding {
  constructor(
    value: Value,
    /** The one that gave it this value. */
    readonly event: EventId,
  ) {
    super(value);
  }
}

export function describePast({ value, capture, takenAtLine }: Past): Description {
  const description = describeValue(value);
  return { ...description, capture, takenAtLine: description.size === undefined ? undefined : takenAtLine };
}

function describeValue(value: PastValue): Description {
  switch (value.kind) {
    case 'scalar':
      return describeScalar(value.value);
    case 'float':
      return describeScalar(new Float(value.value));
    case 'copy':
      return readCopy(value.json);
    case 'missing':
      return standIn(value.type, '<not captured>');
    case 'hidden':
      return standIn(value.type, VALUE_MARKER);
    case 'pending':
    case 'failed':
      return { type: 'promise', text: `<promise: ${value.kind}>` };
  }
}

/** As a variable of a past site holds it. */
export function valueOfPast(past: Past): Value {
  const { value, capture } = past;
  if (!capture && value.kind === 'scalar') return value.value;
  if (!capture && value.kind === 'float') return new Float(value.value);
  return new PastObject(() => describePast(past));
}

/**
 * The state just after an event. One that is given itself serves even if the history has dropped it since.
 * `withAnswers` fills in the captures that were pending then, as for a condition, which would have waited.
 */
export function siteAt(
  history: History,
  moment: EventId | HistoryEvent,
  lane: Lane,
  modules: Pick<Modules, 'get'>,
  withAnswers = false,
): Site {
  const event = typeof moment === 'number' ? history.event(moment) : moment;
  if (!event) throw new Error('That moment is no longer kept.');
  const { id } = event;
  const scopes = new Map<PastScope, Scope>();
  const siteOf = ({ scope, line, column }: PastPlace): Site => ({ lane, scope: scopeOf(scope), at: { line, column } });

  function activationOf({ frame, parent }: PastScope): Activation {
    const around = parent && scopeOf(parent).activation;
    if (around && parent.frame === frame) return around;
    const module = modules.get(frame.path);
    if (!module) throw new DamagedBlock('it lacks the source of a statement');
    return new Activation(frame.name, module, around, frame.caller && siteOf(frame.caller), frame.isPython);
  }

  function scopeOf(past: PastScope): Scope {
    const known = scopes.get(past);
    if (known) return known;
    const scope = new Scope(past.parent && scopeOf(past.parent), activationOf(past), INITIAL_CONFIGURATION);
    for (const variable of history.variables(id, past)) {
      const { name, value, capture } = variable;
      const answer =
        withAnswers && value.kind === 'pending' && capture && history.answerTo(capture.callId, capture.name);
      scope.variables.set(name, new PastBinding(valueOfPast(answer || variable), variable.event));
    }
    scopes.set(past, scope);
    return scope;
  }
  return siteOf(event);
}
