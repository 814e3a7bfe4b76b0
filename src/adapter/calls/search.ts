/** Finds calls by what may be shown of them. */
import { limits } from '../../../base/limits';
import type { Secrets } from '../../../base/secrets';
import type { FindCallsBody } from '../../../worker/protocol/call-feed';
import { type CallQuery, matches, parseQuery, type SearchedCall } from '../../../worker/protocol/call-query';
import { redactedCall } from '../../../worker/protocol/shown-text';
import { badCallQuery, messageOf } from '../../failures';
import type { KeptCall } from '../../run/call-log';
import type { CallFeed } from './feed';

export async function findCalls({ log, previous }: CallFeed, text: string, secrets: Secrets): Promise<FindCallsBody> {
  const { calls, forgotten } = log.freeze();
  const { runInNewContext } = await import('node:vm');
  try {
    const query = parseQuery(text);
    const kept = calls.filter((call) => call !== undefined);
    // Comparing costs more than searching, so it waits for a query that asks.
    const marks = /differs/i.test(text) ? previous : undefined;
    const marked = (call: KeptCall): KeptCall & SearchedCall =>
      marks ? { ...call, differs: marks.differencesOf(call) } : call;
    const search = (): number[] => kept.filter((call) => isFound(query, marked(call), secrets)).map(({ id }) => id);
    // Nothing else can interrupt a regular expression that backtracks without end.
    const ids = runInNewContext('search()', { search }, { timeout: limits.callSearchMs }) as number[];
    return {
      ids,
      total: forgotten + calls.length,
      unsearched: forgotten + kept.filter(({ dropped }) => dropped).length,
    };
  } catch (error) {
    const hasTimedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw badCallQuery(hasTimedOut ? 'The search took too long; use a simpler regular expression.' : messageOf(error));
  }
}

/** Hiding costs far more than searching, so it is done only to the calls that match. */
function isFound(query: CallQuery, call: KeptCall, secrets: Secrets): boolean {
  if (!matches(query, call)) return false;
  return query.patterns.length === 0 || matches(query, redactedCall(call), (text) => secrets.mask(text));
}
