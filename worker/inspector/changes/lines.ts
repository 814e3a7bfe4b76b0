/** Runs a line of real Python in a frame of a stopped lane. */
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import { type Sensitivity, sensitivityOf, stronger } from '../../../base/sensitivity';
import { asKediError, GLOBALS_HINT } from '../../errors';
import { gather } from '../../interpreter/core/python/globals';
import { namesIn } from '../../interpreter/core/python/plans';
import { Activation, Scope, type Site } from '../../interpreter/state';
import { drop, dropException, INSPECTOR_THREAD, type Value } from '../../python';
import { type Assignment, noteMutations, prepareAssignment } from './variables';

export interface LineOutcome {
  assignments: Assignment[];
  /** Absent unless the line ends in an expression that is not None. */
  result?: Value;
  /** What the line has touched. It hides the result as a name would. */
  sensitivity: Sensitivity;
  /** The caller's to drop. */
  held: Value[];
}

let lineCount = 0;

/** As in a fragment, no variable is assigned unless the line succeeds and every value fits. `given` are further names for it. */
export async function runLine(
  frame: Site,
  text: string,
  secrets: Secrets,
  given: Record<string, Value> = {},
): Promise<LineOutcome> {
  const { lane, scope } = frame;
  const { module } = scope.activation;
  // In a frame of its own, the line's model calls take no address that the program's would have.
  const activation = new Activation('<console>', module, scope.activation, frame);
  lane.site = {
    lane,
    scope: new Scope(scope, activation, scope.configuration),
    at: { line: frame.at.line, column: frame.at.column },
  };
  const words: string[] = text.match(WORD) ?? [];
  const wanted = new Set([...(namesIn(text) ? words : scope.visibleNames()), ...scope.modules.callerNames]);
  const holdsSecret = words.some((word) => {
    const value = scope.find(word)?.peek;
    return typeof value === 'string' && secrets.mask(value) !== value;
  });
  const sensitivity = stronger(sensitivityOfCode(text), holdsSecret ? 'likely' : 'none');

  const { names, values, held } = await gather(frame, [...wanted]);
  const number = ++lineCount;
  const { signal } = lane;
  const interrupt = (): void => void lane.bridge.ask(INSPECTOR_THREAD, 'interruptLine', number);
  signal?.addEventListener('abort', interrupt);
  let reply;
  try {
    signal?.throwIfAborted();
    reply = await lane.python(
      'runLine',
      number,
      module.source.path,
      text,
      [...names, ...Object.keys(given)],
      [...values, ...Object.values(given)],
    );
  } catch (thrown) {
    throw signal?.aborted ? new Error('The line was cancelled.') : failureOf(thrown, sensitivity);
  } finally {
    signal?.removeEventListener('abort', interrupt);
    held.forEach(drop);
    await noteMutations(frame, names);
  }
  const assignments: Assignment[] = [];
  for (const [name, value] of reply.assigned) assignments.push(await prepareAssignment(frame, name, value));
  const made = [...reply.result, ...reply.assigned.map(([, value]) => value)];
  return { assignments, result: reply.result[0], sensitivity, held: made };
}

const WORD = /[\p{L}_][\p{L}\p{N}_]*/gu;

/** That of its most sensitive name, field or key. */
export function sensitivityOfCode(text: string): Sensitivity {
  return (text.match(WORD) ?? []).map((word) => sensitivityOf(word)).reduce(stronger, 'none');
}

function failureOf(thrown: unknown, sensitivity: Sensitivity): Error {
  const error = asKediError(thrown);
  dropException(error);
  const mayQuoteSecret = ['strong', 'likely'].includes(sensitivity) && !error.isAny(['SyntaxError', 'NameError']);
  const message = mayQuoteSecret ? VALUE_MARKER : error.message.replace(GLOBALS_HINT, '');
  return new Error(message ? `${error.type}: ${message}` : error.type);
}
