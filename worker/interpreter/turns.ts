import type { Eventually } from '../eventually';
import type { Lane } from './lanes';
import { Slots } from './slots';

/** After this long a statement is taken to be waiting for something, and the next lane goes ahead beside it. */
const TURN_MS = 25;

const turns = new Slots(1);

export function needsTurn(lane: Lane): boolean {
  return lane !== lane.run.lanes.main && !lane.hasTurn;
}

/**
 * Runs a statement that reads a variable and rebinds it. A trip to Python lies between the two, so map bodies that
 * each run `total += x` would all read the same total. Lanes take turns instead, much as threads do under Python's
 * own lock: quick statements never overlap, slow ones do, and a lane that is held blocks nobody.
 */
export async function inTurn(lane: Lane, statement: () => Eventually<void>): Promise<void> {
  await turns.take();
  const end = (): void => {
    if (!lane.hasTurn) return;
    lane.hasTurn = false;
    turns.give();
  };
  lane.hasTurn = true;
  const timer = setTimeout(end, TURN_MS);
  try {
    await statement();
  } finally {
    clearTimeout(timer);
    end();
  }
}
