/** The JSON in which the history keeps an object or a long text. */
import type { DescriptionOf } from '../rows';

/** It names no object of the kernel. */
export type Copy = DescriptionOf<never>;

/** Deeper than any that the kernel writes. */
const MAX_DEPTH = 32;
const ACCESSES: unknown[] = ['name', 'index', 'key'];
const FLAGS = ['standIn', 'indexed', 'record', 'positional', 'table', 'cycle', 'tooDeep'] as const;
const PREVIEWS: unknown[] = ['items', 'keys', 'fields', 'arguments'];

export const standIn = (type: string, text: string): Copy => ({ type, text, standIn: true });

/** Takes only the fields that a copy can have, since a trace may come from a stranger. */
export function readCopy(json: string): Copy {
  try {
    const data: unknown = JSON.parse(json);
    return checked(Array.isArray(data) ? fromShortForm(data) : data, 0);
  } catch {
    return standIn('object', '<damaged>');
  }
}

/** `kedi_kernel/copies.py` writes a list of like scalars so. */
function fromShortForm([size, type, items]: unknown[]): object {
  const texts = typeof items === 'string' ? items.split(', ') : (items as unknown[]);
  const children = texts.map((text, at) => [String(at), 'index', { type, text }]);
  return { type: 'list', size, indexed: true, children };
}

function checked(data: unknown, depth: number): Copy {
  const fields = data as Record<keyof Copy, unknown>;
  const { type, text, base, size, children, members, preview, ownName } = fields;
  if (typeof type !== 'string' || depth > MAX_DEPTH) throw new TypeError('not a copy');
  const copy: Copy = { type };
  if (typeof text === 'string') copy.text = text;
  if (base === 'str' || base === 'bytes') copy.base = base;
  if (typeof size === 'number' && size >= 0) copy.size = size;
  if (typeof ownName === 'string') copy.ownName = ownName;
  if (PREVIEWS.includes(preview)) copy.preview = preview as Copy['preview'];
  for (const flag of FLAGS) if (fields[flag] === true) copy[flag] = true;
  if (members) copy.members = checked(members, depth + 1);
  if (children) {
    copy.children = (children as unknown[][]).map(([name, access, child]) => [
      String(name),
      ACCESSES.includes(access) ? (access as 'name') : null,
      checked(child, depth + 1),
    ]);
  }
  return copy;
}
