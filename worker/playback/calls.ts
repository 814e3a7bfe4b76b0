/** Slices, and Python's everyday functions and methods, on a trace's copies. Each gives CPython's result, or refuses. */
import {
  absolute,
  called,
  integerOf,
  joined,
  resultOfTextMethod,
  SPACE,
  type Table as TableOf,
} from '../expressions/builtins';
import type { Scalar } from '../expressions/scalars';
import { budgets } from '../protocol/budgets';
import { type Description, Float } from '../python';
import {
  areEqual,
  calculated,
  compared,
  described,
  entryOf,
  headOf,
  isCopy,
  isCutText,
  isWhole,
  lengthOf,
  needsPython,
  notCaptured,
  opened,
  type Operand,
  raised,
  scalar,
  sequenceOf,
  truthOf,
} from './operators';

/** Each gives undefined where only Python can tell, as for arguments of another type. */
type Table<Subject, Given = Operand> = TableOf<Subject, Given, Operand>;

const SPACES = new RegExp(`[${SPACE}]+`);
const LINE_ENDS = ['\n', '\v', '\f', '\r', '\x1c', '\x1d', '\x1e', '\x85', '\u2028', '\u2029'];
const LINE_END = new RegExp(['\r\n', ...LINE_ENDS].join('|'));
const ITERABLES = ['list', 'tuple', 'deque', 'set', 'frozenset', 'dict_keys', 'dict_values', 'dict_items'];
const DICTS = ['dict', 'OrderedDict', 'defaultdict', 'Counter'];

const listOf = (items: Operand[]): Description => sequenceOf('list', items);

/** The methods of `str` that give a list. */
const SPLITTERS: Table<string, string | undefined> = {
  split: [
    1,
    (text, part) =>
      part === '' ? undefined : listOf(part ? text.split(part) : text.split(SPACES).filter((word) => word)),
  ],
  splitlines: [0, (text) => listOf(text.split(LINE_END).filter((line, at, all) => line || at < all.length - 1))],
};

const DICT_METHODS: Table<Description> = {
  get: [
    2,
    (copy, ...[key, otherwise = null]) => {
      const found = key === undefined ? undefined : entryOf(copy, scalar(key, 'get()'));
      return found === null ? otherwise : found;
    },
  ],
  keys: [0, (copy) => sequenceOf('dict_keys', itemsIn(copy))],
  values: [0, (copy) => sequenceOf('dict_values', childrenOf(copy))],
  items: [
    0,
    (copy) => {
      const values = childrenOf(copy);
      const pairs = itemsIn(copy).map((key, at) => sequenceOf('tuple', [key, values[at] as Description]));
      return sequenceOf('dict_items', pairs);
    },
  ],
};

const FUNCTIONS: Table<Operand> = {
  bool: [0, truthOf],
  list: [0, (value) => listOf(itemsIn(value))],
  any: [0, (value) => itemsIn(value).some(truthOf)],
  all: [0, (value) => itemsIn(value).every(truthOf)],
  min: [Infinity, (...given) => extreme('<', given)],
  max: [Infinity, (...given) => extreme('>', given)],
  sum: [0, (value) => sumOf(itemsIn(value).map((item) => scalar(item, 'sum()')))],
  abs: [0, (value) => absolute(scalar(value, 'abs()'))],
  int: [0, (value) => integerOf(scalar(value, 'int()'))],
  str: [0, (value) => textOf(scalar(value, 'str()'))],
};

function childrenOf(copy: Description): Description[] {
  if (!isWhole(copy)) throw notCaptured(copy);
  return (copy.children ?? []).map(([, , child]) => child);
}

/** What a loop over it would give. */
function itemsIn(value: Operand): Operand[] {
  const found = opened(value);
  if (typeof found === 'string') return Array.from(found);
  const copy = described(found);
  if (ITERABLES.includes(copy.type) && copy.indexed) return childrenOf(copy);
  if (isCutText(copy) || (DICTS.includes(copy.type) && !isWhole(copy))) throw notCaptured(copy);
  const { type, children = [] } = copy;
  if (!DICTS.includes(type) || children.some(([, access]) => !access)) throw needsPython(`a loop over this ${type}`);
  return children.map(([name, access]) => (access === 'index' ? Number(name) : name));
}

function extreme(operator: '<' | '>', given: Operand[]): Operand {
  const items = given.length > 1 ? given : itemsIn(given[0] ?? null);
  if (items.length === 0) throw raised(`ValueError: ${operator === '<' ? 'min' : 'max'}() of nothing`);
  return items.reduce((best, item) => (compared(operator, item, best) ? item : best));
}

/** How floats are rounded on the way depends on Python's version. */
function sumOf(items: Scalar[]): Operand | undefined {
  if (items.some((item) => item instanceof Float)) return undefined;
  return items.reduce((sum: Scalar, item) => calculated('+', sum, item), 0);
}

const textOf = (value: Scalar): Operand | undefined => (typeof value === 'string' ? value : described(value).text);

/** Undefined unless all are texts that a search cannot find in the middle of a character. */
function textsOf(values: Operand[]): string[] | undefined {
  const texts = values.map((value) => scalar(value, 'a method of str'));
  return texts.every((text) => typeof text === 'string' && text.isWellFormed()) ? (texts as string[]) : undefined;
}

/** The argument of `startswith` or `endswith`. */
function endsIn([only, ...rest]: Operand[]): string[] | undefined {
  if (only === undefined || rest.length > 0) return undefined;
  return textsOf(described(opened(only)).type === 'tuple' ? itemsIn(only) : [only]);
}

function onText(text: string, name: string, given: Operand[]): Operand | undefined {
  if (name === 'startswith') return endsIn(given)?.some((start) => text.startsWith(start));
  if (name === 'endswith') return endsIn(given)?.some((end) => text.endsWith(end));
  const isJoin = name === 'join' && given.length === 1;
  const texts = textsOf(isJoin ? itemsIn(given[0] ?? null) : given);
  if (!texts) return undefined;
  return isJoin ? joined(texts, text) : (resultOfTextMethod(name, text, texts) ?? called(SPLITTERS, name, text, texts));
}

/** What its start decides. */
function onCutText(copy: Description, name: string, given: Operand[]): Operand {
  const head = headOf(copy);
  const starts = name === 'startswith' ? endsIn(given) : undefined;
  if (starts?.some((start) => head.startsWith(start))) return true;
  if (starts?.every((start) => !start.startsWith(head))) return false;
  // The small form of a sigma depends on what follows it.
  const changesCase = name === 'upper' || (name === 'lower' && !/Σ\p{Case_Ignorable}*$/u.test(head));
  const text = changesCase ? onText(head, name, given) : undefined;
  if (typeof text === 'string' && text.length >= budgets.stringChars) return { type: 'str', text: `${text} ` };
  throw notCaptured(copy);
}

function onCopy(copy: Description, name: string, given: Operand[]): Operand | undefined {
  if (isCutText(copy)) return onCutText(copy, name, given);
  if (DICTS.includes(copy.type)) return called(DICT_METHODS, name, copy, given);
  const [wanted, ...rest] = given;
  if (name !== 'count' || wanted === undefined || rest.length > 0 || !isSliceable(copy)) return undefined;
  return childrenOf(copy).filter((item) => areEqual(item, wanted)).length;
}

export function methodCalled(subject: Operand, name: string, given: Operand[]): Operand {
  const found = opened(subject);
  const result = typeof found === 'string' ? onText(found, name, given) : onCopy(described(found), name, given);
  if (result === undefined) throw needsPython(`this call of ${described(found).type}.${name}()`);
  return result;
}

export function functionCalled(name: string, [first, ...rest]: Operand[]): Operand {
  const result = first === undefined ? undefined : called(FUNCTIONS, name, first, rest);
  if (result === undefined) throw needsPython(`this call of ${name}()`);
  return result;
}

const isSliceable = ({ type }: Description): boolean => type === 'list' || type === 'tuple';

export function sliceOf(value: Operand, bounds: Operand[]): Operand {
  const found = opened(value);
  const copy = described(found);
  const isText = typeof found === 'string' || isCutText(copy);
  const [start, stop, step = 1] = bounds.map((bound) => {
    const number = opened(bound);
    if (number !== null && typeof number !== 'number') throw needsPython(`a slice by this ${described(number).type}`);
    return number ?? undefined;
  });
  if (!isText && !isSliceable(copy)) throw needsPython(`a slice of this ${copy.type}`);
  if (step === 0) throw raised('ValueError: slice step cannot be zero');
  const known: Operand[] = isText
    ? Array.from(isCopy(found) ? headOf(copy) : (found as string))
    : (copy.children ?? []).map(([, , child]) => child);
  const isInHead = step > 0 && (start ?? 0) >= 0 && stop !== undefined && stop >= 0 && stop <= known.length;
  const size = isInHead ? known.length : lengthOf(found);
  const [lowest, highest] = step > 0 ? [0, size] : [-1, size - 1];
  const within = (bound: number): number => Math.min(highest, Math.max(lowest, bound < 0 ? bound + size : bound));
  const end = within(stop ?? step * Infinity);
  const items: Operand[] = [];
  for (let at = within(start ?? -step * Infinity); (end - at) * step > 0; at += step) {
    if (at >= known.length) throw notCaptured(copy);
    items.push(known[at] as Operand);
  }
  return isText ? (items as string[]).join('') : sequenceOf(copy.type, items);
}
