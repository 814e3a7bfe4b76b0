/** Puts the answers that arrive during a stop into its rows. All else stays as it was when the lane stopped. */
import { PENDING } from '../../../worker/protocol/evaluation';
import type { Row, Snapshot } from '../../../worker/protocol/snapshot';
import type { StopView } from './stop-view';

/** `fresh` is the same stop, copied again. In place, since the client keeps its frame ids and references. */
export function fillInAnswers({ frames }: StopView, fresh: Snapshot): void {
  const done = new Set<Row[]>();
  for (const [depth, { scopes }] of frames.entries()) {
    for (const [at, { rows }] of scopes.entries()) {
      if (!done.has(rows)) fillIn(rows, fresh.rows[fresh.frames[depth]?.scopes[at]?.rows ?? -1] ?? []);
      done.add(rows);
    }
  }
}

function fillIn(rows: Row[], fresh: Row[]): void {
  const byName = new Map(fresh.map((row) => [row.name, row]));
  for (const row of rows) {
    const now = byName.get(row.name);
    // A lane that runs on may have bound the name again. A value that is hidden names no call.
    if (row.value === PENDING && now && (now.call ?? row.call) === row.call)
      Object.assign(row, { call: undefined }, now);
    else if (row.children && now?.children) fillIn(row.children, now.children);
  }
}
