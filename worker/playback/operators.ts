/** Python's everyday operators on the copies that a trace holds. Each gives CPython's result, or refuses. */
import { VALUE_MARKER } from '../../base/secrets';
import type { Arithmetic, Comparison } from '../../grammar/expression-tree';
import { compare } from '../expressions/evaluate';
import { arithmetic, charactersOf, isTrue, numberOf, type Scalar } from '../expressions/scalars';
import { describeScalar } from '../inspector/snapshots/describing';
import { budgets } from '../protocol/budgets';
import { type Description, Float, type RefusalReason } from '../python';

export type Operand = Scalar | Description;

/** The message is a clause. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly reason: RefusalReason | 'redacted' = 'unavailable',
  ) {
    super(message);
  }
}

const WITHOUT_PYTHON = 'paths, slices, operators, and the everyday functions and methods of str, list and dict';
const SEQUENCES = ['list', 'tuple', 'deque'];
const WITHOUT_ITEMS = ['set', 'frozenset', 'dict_keys', 'dict_values', 'dict_items'];

export const needsPython = (what: string): Refusal =>
  new Refusal(`${what} needs Python, which a trace is opened without; it evaluates ${WITHOUT_PYTHON}`);
export const notCaptured = ({ type }: Description): Refusal =>
  new Refusal(`it needs a part of this ${type} that was not captured`);
export const raised = (message: string): Refusal => new Refusal(message, 'error');

export const isCopy = (value: Operand): value is Description =>
  typeof value === 'object' && value !== null && !(value instanceof Float);
export const described = (value: Operand): Description => (isCopy(value) ? value : describeScalar(value));
export const isWhole = ({ size, children = [] }: Description): boolean => children.length === size;
const isText = ({ base, type, standIn }: Description): boolean => (base ?? type) === 'str' && !standIn;
/** Only the start of a long text is copied. */
export const isCutText = (copy: Description): boolean =>
  isText(copy) && typeof copy.whole !== 'string' && (copy.text?.length ?? 0) > budgets.stringChars;

/** What is surely the start of a cut text. */
export const headOf = ({ text = '' }: Description): string =>
  text.slice(0, budgets.stringChars).replace(/[\ud800-\udbff]$/, '');

/** A scalar as itself, for an operator to look into. Any other value stays a copy. */
export function opened(value: Operand): Operand {
  const copy = isCopy(value) ? (value.promised ?? value) : undefined;
  const text = copy ? copy.text : value;
  if (typeof text === 'string' && text.includes(VALUE_MARKER)) throw new Refusal('', 'redacted');
  if (!copy) return value;
  const { type } = copy;
  if (type === 'promise') throw new Refusal(`it reads ${copy.text ?? 'a promise'}, which had no answer then`);
  if (copy.standIn || copy.cycle) throw notCaptured(copy);
  if (typeof text !== 'string' || copy.size !== undefined) return copy;
  if (isText(copy)) return isCutText(copy) ? copy : text;
  if (type === 'NoneType') return null;
  if (type === 'bool') return text === 'True';
  if (/^u?int\d*$/.test(type) && Number.isSafeInteger(Number(text))) return Number(text);
  return type === 'float' || type === 'float64' ? Float.parse(text) : copy;
}

export function scalar(value: Operand, operator: string): Scalar {
  const found = opened(value);
  if (!isCopy(found)) return found;
  throw isCutText(found) ? notCaptured(found) : needsPython(`"${operator}" on this ${found.type}`);
}

export function sequenceOf(type: string, items: Operand[]): Description {
  const children = items.map((item, at): [string, 'index', Description] => [String(at), 'index', described(item)]);
  return { type, size: items.length, indexed: true, children };
}

export function lengthOf(value: Operand): number {
  const found = opened(value);
  if (typeof found === 'string') return charactersOf(found).length;
  if (!isCopy(found)) throw raised(`TypeError: object of type '${described(found).type}' has no len()`);
  if (isCutText(found)) throw notCaptured(found);
  // A frame's children are its columns, and its text starts with the number of its rows.
  const rows = found.table && /(\d+) rows?, /.exec(found.text ?? '')?.[1];
  if (rows) return Number(rows);
  if (found.size === undefined || (found.record && !found.positional)) throw needsPython(`len() of this ${found.type}`);
  return found.size;
}

export function truthOf(value: Operand): boolean {
  const found = opened(value);
  if (!isCopy(found)) return isTrue(found);
  if (found.size === undefined ? !isCutText(found) : found.text !== undefined)
    throw needsPython(`the truth of this ${found.type}`);
  return found.size !== 0 || found.record === true;
}

/** As in a plain path, a field and a key of the same name are alike. */
function childNamed({ children = [], members }: Description, name: string, isIndex = false): Description | undefined {
  const all = [...(members?.children ?? []), ...children];
  return all.find(([each, access]) => each === name && access && (access === 'index') === isIndex)?.[2];
}

export function fieldOf(value: Operand, name: string): Operand {
  const copy = described(opened(value));
  const found = childNamed(copy, name);
  if (found) return found;
  if (copy.size !== undefined && !isWhole(copy)) throw notCaptured(copy);
  throw new Refusal(`the copy of this ${copy.type} has no field '${name}', and a property or a method needs Python`);
}

export function itemOf(value: Operand, given: Operand): Operand {
  const [container, key] = [opened(value), scalar(given, '[]')];
  const copy = described(container);
  if (isCutText(copy) && typeof key === 'number' && key >= 0) {
    const character = charactersOf(headOf(copy))[key];
    if (character !== undefined) return character;
  }
  if (typeof key === 'number' && (typeof container === 'string' || copy.indexed || copy.positional)) {
    if (WITHOUT_ITEMS.includes(copy.type)) throw raised(`TypeError: '${copy.type}' object is not subscriptable`);
    const size = lengthOf(container);
    if (key >= size || key < -size) throw raised(`IndexError: ${copy.type} index out of range`);
    const at = key < 0 ? key + size : key;
    const item = typeof container === 'string' ? charactersOf(container)[at] : copy.children?.[at]?.[2];
    if (item === undefined) throw notCaptured(copy);
    return item;
  }
  if (isCutText(copy)) throw notCaptured(copy);
  const found = copy.size === undefined || copy.indexed ? undefined : entryOf(copy, key);
  if (found) return found;
  if (found === undefined) throw needsPython(`this item of this ${copy.type}`);
  throw raised(`KeyError: ${typeof key === 'string' ? `'${key}'` : described(key).text}`);
}

/** Null where the key is surely absent, and undefined where only Python can tell. */
export function entryOf(copy: Description, key: Scalar): Description | null | undefined {
  if (typeof key !== 'string' && (typeof key !== 'number' || key < 0)) return undefined;
  const found = childNamed(copy, String(key), typeof key === 'number');
  if (found) return found;
  if (!isWhole(copy)) throw notCaptured(copy);
  return copy.children?.every(([, access]) => access) ? null : undefined;
}

function contains(value: Operand, member: Operand): boolean {
  const container = opened(value);
  const copy = described(container);
  if (isText(copy)) {
    const part = scalar(member, 'in');
    if (typeof part !== 'string') throw raised("TypeError: 'in <string>' requires string as left operand");
    if ((typeof container === 'string' ? container : headOf(copy)).includes(part)) return true;
    if (isCutText(copy)) throw notCaptured(copy);
    return false;
  }
  if (!isCopy(container)) throw raised(`TypeError: argument of type '${copy.type}' is not iterable`);
  if ((copy.indexed && !copy.table) || copy.positional) {
    if (copy.children?.some(([, , item]) => areEqual(item, member))) return true;
    if (!isWhole(copy)) throw notCaptured(copy);
    return false;
  }
  const found =
    copy.size === undefined || copy.record || copy.indexed ? undefined : entryOf(copy, scalar(member, 'in'));
  if (found === undefined) throw needsPython(`"in" on this ${copy.type}`);
  return found !== null;
}

export function areEqual(one: Operand, other: Operand): boolean {
  const [left, right] = [opened(one), opened(other)];
  if (!isCopy(left) && !isCopy(right)) return compare('==', left, right);
  const [a, b] = [described(left), described(right)];
  const cut = [a, b].find(isCutText);
  if (cut) {
    const [longer, shorter] = [headOf(a), headOf(b)].sort((x, y) => y.length - x.length) as [string, string];
    const areLong = [a, b].every(({ text = '' }) => text.length > budgets.stringChars);
    if (areLong && longer.startsWith(shorter)) throw notCaptured(cut);
    return false;
  }
  // Any other class may define its own equality.
  const foreign = [left, right].find((each) => isCopy(each) && each.type !== 'dict' && !SEQUENCES.includes(each.type));
  if (foreign && left !== null && right !== null) throw needsPython(`"==" on this ${described(foreign).type}`);
  if (a.type !== b.type || a.size !== b.size) return false;
  for (const copy of [a, b]) if (!isWhole(copy)) throw notCaptured(copy);
  return (a.children ?? []).every(([name, access, item]) => {
    if (!access) throw needsPython(`"==" on this ${a.type}`);
    const partner = childNamed(b, name, access === 'index');
    return partner !== undefined && areEqual(item, partner);
  });
}

export function compared(operator: Comparison, left: Operand, right: Operand): boolean {
  if (operator === '==' || operator === '!=') return areEqual(left, right) === (operator === '==');
  if (operator === 'in' || operator === 'not in') return contains(right, left) === (operator === 'in');
  // The right side is None, True or False.
  if (operator === 'is' || operator === 'is not') return (opened(left) === opened(right)) === (operator === 'is');
  const [a, b] = [scalar(left, operator), scalar(right, operator)];
  try {
    return compare(operator, a, b);
  } catch {
    const types = `'${described(a).type}' and '${described(b).type}'`;
    throw raised(`TypeError: '${operator}' not supported between instances of ${types}`);
  }
}

export function calculated(operator: Arithmetic, left: Operand, right: Operand): Scalar {
  const [a, b] = [scalar(left, operator), scalar(right, operator)];
  const result = arithmetic(operator, a, b);
  if (result !== undefined) return result;
  if (numberOf(a) !== undefined && numberOf(b) === 0 && ['/', '//', '%'].includes(operator))
    throw raised('ZeroDivisionError: division by zero');
  throw needsPython(`"${operator}" on this ${described(a).type} and this ${described(b).type}`);
}
