/** The history reuses an object's copy while nothing that it shows has changed. */
import { expect, test } from 'vitest';
import { descriptionBudget } from '../../worker/protocol/budgets';
import { debug, FENCE, lines, run } from '../support';

/** Small, so that most containers are cut. */
const BUDGET = { ...descriptionBudget(0), children: 5, values: 14, depth: 4 };

const RANDOM_CHANGES = String.raw`
import collections, dataclasses, datetime, random, pydantic
from kedi_kernel import copies
copies.keep_history(${JSON.stringify(BUDGET)})
rng = random.Random(7)
class Plain: pass
class Other: pass
class Slotted:
  __slots__ = ("a", "__dict__")
@dataclasses.dataclass
class Data:
  a: object
class Model(pydantic.BaseModel):
  a: object
class Open(Model, extra="allow"): pass
def scalar():
  return rng.choice([0, 1, True, 1.0, -0.0, 0.0, None, 1000 + rng.randrange(3), f"t{rng.randrange(3)}", '"size":[0]', datetime.date(2020, 1, 2)])
def key():
  return rng.choice(["a", "b", "c", "_d", "__e__", "f", "g", 1, True, (1, rng.randrange(2))])
def make(depth):
  if depth == 0 or rng.random() < 0.3: return scalar()
  items = [make(depth - 1) for _ in range(rng.randrange(8))]
  pairs = {key(): each for each in items}
  if rng.random() < 0.05: return rng.choice([bytearray(b"a"), Slotted(), Open(a=1), collections.Counter("a")])
  return rng.choice([items, items, tuple(items), pairs, collections.defaultdict(list, pairs), collections.deque(items),
    set(range(len(items))), list(range(len(items))), Plain(), Data(make(depth - 1)), Model(a=make(depth - 1))])
def children(value):
  if isinstance(value, dict): return list(value.values())
  return list(value) if isinstance(value, (list, tuple, collections.deque)) else list(getattr(value, "__dict__", {}).values())
def change(root):
  value = root
  while rng.random() < 0.6 and (inner := [each for each in children(value) if hasattr(each, "__dict__") or hasattr(each, "__iter__")]):
    value = rng.choice(inner)
  new, how = root if rng.random() < 0.05 else make(1), rng.randrange(4)
  if isinstance(value, (list, collections.deque)):
    if how < 2 or not value: value.append(new)
    elif how == 2: del value[rng.randrange(len(value))]
    else: value[rng.randrange(len(value))] = new
  elif isinstance(value, (set, bytearray)): (value.add if type(value) is set else value.append)(rng.randrange(20))
  elif isinstance(value, (Slotted, Open)): setattr(value, rng.choice("ab"), new)
  elif type(value) is Plain and how == 0: value.__class__ = Other
  elif (stored := value if isinstance(value, dict) else getattr(value, "__dict__", None)) is not None:
    stored[key()] = stored.pop(next(iter(stored))) if how == 1 and stored else new
reused = wrong = 0
for _ in range(150):
  root = make(3)
  for _ in range(25):
    copies._copy(root)
    repeats = copies._repeats[id(root)]
    repeats.left = 0
    copies._copy(root)
    change(root)
    wrong += copies._copy(root) != copies._text_of(root)
    reused += repeats.reusable is not None
print(wrong, reused > 500)`;

test('after any change, a reused copy is what a fresh one would be', async () => {
  expect(await run(lines(FENCE, RANDOM_CHANGES, FENCE))).toEqual({ exitCode: 0, stdout: '0 True\n', stderr: '' });
});

test('a step back shows the size that a long list had, and reuse delays no finalizer', async () => {
  const session = await debug(
    lines(
      FENCE,
      'class Row:',
      '  def __init__(self, n): self.n = n',
      '  def __del__(self): self.n or print("freed")',
      FENCE,
      '[rows: Any] = `[]`',
      '> loop [n]: `range(300)`:',
      '  `rows.append({"row": Row(n)})`',
      '`rows.clear(); print("cleared")`',
    ),
    { breakpoints: [9] },
  );
  let stop = await session.stopped();
  stop = await (await stop.back()).back();
  expect(await stop.watch('rows')).toContain('298 items');
  stop = await stop.continue();
  expect((await stop.finish()).stdout).toBe('freed\ncleared\n');
});
