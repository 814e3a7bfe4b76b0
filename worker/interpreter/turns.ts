import type * as tree from '../../grammar/tree';
import type { Eventually } from '../eventually';
import { Capture } from './captures';
import type { Lane } from './lanes';
import type { Site } from './scope';
import { Slots } from './slots';

/** After this long a statement is taken to be waiting for something, and the next lane goes ahead beside it. */
const TURN_MS = 25;
/** The same for one that works out a variable from its own value, where going ahead would lose an update. */
const UPDATE_TURN_MS = 2000;

/** A line of Python such as `n += 1` or `n = n + 1`. */
const UPDATE = /^\s*(\w+)\s*(?:(?:[-+*/%@&|^]|\*\*|\/\/|<<|>>)=|=(?!=).*\b\1\b)/gm;

const turns = new Slots(1);

export function needsTurn(lane: Lane): boolean {
  return lane !== lane.run.lanes.main && !lane.hasTurn;
}

/**
 * Runs a statement that reads a variable and rebinds it. A trip to Python lies between the two, so map bodies that
 * each run `total += x` would all read the same total. Lanes take turns instead, much as threads do under Python's
 * own lock: quick statements never overlap, slow ones do, and a lane that is held blocks nobody for long.
 */
export async function inTurn(
  site: Site,
  statement: tree.Assign | tree.Fragment,
  run: () => Eventually<void>,
): Promise<void> {
  const { lane } = site;
  const updates = isUpdate(site, statement);
  // A model may take longer than any turn, so its answer is awaited first. A failure is the statement's to raise.
  if (updates) for (const capture of capturesIn(site, statement)) await capture.read(lane).catch(() => undefined);
  await turns.take();
  const end = (): void => {
    if (!lane.hasTurn) return;
    lane.hasTurn = false;
    turns.give();
  };
  lane.hasTurn = true;
  const timer = setTimeout(end, updates ? UPDATE_TURN_MS : TURN_MS);
  try {
    await run();
  } finally {
    clearTimeout(timer);
    end();
  }
}

function isUpdate({ scope }: Site, statement: tree.Assign | tree.Fragment): boolean {
  if (statement.kind === 'fragment')
    return [...statement.python.source.matchAll(UPDATE)].some(([, name = '']) => scope.find(name));
  return namesIn(statement.value).includes(statement.name);
}

function capturesIn({ scope }: Site, statement: tree.Assign | tree.Fragment): Capture[] {
  const names = namesIn(statement.kind === 'fragment' ? statement.python : statement.value);
  return names.map((name) => scope.find(name)?.value).filter((value) => value instanceof Capture);
}

function namesIn(expression: tree.Expression): string[] {
  return (expression.kind === 'python' ? [expression] : expression.segments).flatMap((part) =>
    part.kind === 'python' ? part.source.split(/\W+/) : part.kind === 'name' ? [part.name] : [],
  );
}
