/** What a call spent its time on, for a timeline. */
import type { Span } from '../../../worker/protocol/call-feed';
import type { AttemptRecord, CallRecord } from '../../../worker/protocol/calls';
import { withWholeMs } from './content';

/** In the order in which they began. The names are not masked yet. */
export function spansOf({ attempts, tools, sentMs, model, state }: CallRecord): Span[] {
  const open = state === 'running' ? 'running' : 'unfinished';
  const spans: Span[] = [
    ...attempts.map((attempt) => spanOf('request', attempt.model, outcomeOf(attempt), attempt)),
    ...tools.map((tool) => {
      const ended = tool.error === undefined ? (tool.source ?? 'done') : 'failed';
      return spanOf('tool', tool.name, tool.durationMs === undefined ? open : ended, tool);
    }),
    ...(sentMs === undefined ? [] : [spanOf('request', model, open, { startedMs: sentMs })]),
  ];
  return spans.sort((a, b) => a.startedMs - b.startedMs).map(withWholeMs);
}

function spanOf(
  kind: Span['kind'],
  name: string,
  outcome: Span['outcome'],
  { startedMs, durationMs }: Pick<Span, 'startedMs' | 'durationMs'>,
): Span {
  return { kind, name, outcome, startedMs, durationMs };
}

function outcomeOf({ errors, answer, cut, source }: AttemptRecord): Span['outcome'] {
  if (errors) return answer === undefined || cut ? 'failed' : 'rejected';
  return source === 'replayed' ? 'replayed' : 'done';
}
