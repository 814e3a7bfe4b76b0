/** Writes what a container holds on one line, as Python would. It reads only rows, so it shows no more than they do. */
import { masked, type Masked } from '../../base/masked';
import { inQuotes } from '../../base/secrets';
import { type Row, rowsKept, sizeOf } from './snapshot';

export interface PreviewLimits {
  /** Of one container. */
  items: number;
  /** Of the line, which takes no further item once it is this long, and of one item. */
  chars: number;
  itemChars: number;
}

export const SHORT_PREVIEW: PreviewLimits = { items: 8, chars: 80, itemChars: 40 };
export const WHOLE_PREVIEW: PreviewLimits = { items: Infinity, chars: Infinity, itemChars: Infinity };

/** The first of these children, as far as they have been read. */
type Leading = (children: Row[], count: number) => Row[];

/** Escaped, since a bundle keeps a tagged text as it is, and one such character doubles its size in memory. */
const MORE = masked`\u2026`;
const kept: Leading = (children, count) => rowsKept(children).slice(0, count);

/** A collapsed row: `dict (2 items) {'id': 0, 'city': 'Oslo'}`. */
export function displayOf(row: Row, leading: Leading = kept): Masked {
  const { value, preview, children = [], takenAtLine } = row;
  const taken = takenAtLine === undefined ? masked`` : masked` as of line ${takenAtLine}`;
  if (!preview || leading(children, 1).length === 0) return masked`${value}${taken}`;
  const contents = new Previewer(SHORT_PREVIEW, leading).contents(row, SHORT_PREVIEW.chars);
  if (preview === 'arguments') return masked`${row.type}(${contents})${taken}`;
  return masked`${value}${taken} ${preview === 'fields' ? masked`{${contents}}` : bracketed(row, contents)}`;
}

/** The value alone, without its size: `{'id': 0, 'city': 'Oslo'}`. */
export function literalOf(row: Row, limits: PreviewLimits = WHOLE_PREVIEW): Masked {
  return new Previewer(limits, kept).literal(row, limits.chars);
}

class Previewer {
  constructor(
    private readonly limits: PreviewLimits,
    private readonly leading: Leading,
  ) {}

  literal(row: Row, room: number): Masked {
    return row.preview ? bracketed(row, this.contents(row, room)) : this.clipped(row.value);
  }

  contents({ children = [], preview }: Row, room: number): Masked {
    let line = masked``;
    let count = 0;
    const add = (item: Masked): Masked => (line = line && item ? masked`${line}, ${item}` : line || item);
    for (const child of this.leading(children, this.limits.items)) {
      if (line.length >= room) break;
      count++;
      if (preview !== 'arguments' || isOwnField(child)) add(this.item(child, preview, room - line.length));
      else if (child.name === 'args') add(child.preview ? this.contents(child, room) : child.value);
    }
    return count < sizeOf(children) ? add(MORE) : line;
  }

  private item(child: Row, preview: Row['preview'], room: number): Masked {
    if (preview === 'items') return this.literal(child, room);
    const isText = preview === 'keys' && (child.access === 'key' || child.access === 'name');
    const name = this.clipped(isText ? inQuotes(child.name) : child.name);
    const label = preview === 'keys' ? masked`${name}: ` : masked`${name}=`;
    return masked`${label}${this.literal(child, room - label.length)}`;
  }

  private clipped(text: Masked): Masked {
    const { itemChars } = this.limits;
    if (text.length <= itemChars) return text;
    const quote = /^['"]/.test(text) ? text.slice(0, 1) : masked``;
    // Neither a character nor its escape is cut in half.
    const half = text.slice(0, itemChars).search(/(?:[\ud800-\udbff]|\\+(?:[xuU][\da-f]*)?)$/);
    return masked`${text.slice(0, half < 0 ? itemChars : half)}${MORE}${quote}`;
  }
}

/** Of an exception: not its arguments, nor what Python keeps of its causes and its place. */
const isOwnField = ({ name }: Row): boolean => name !== 'args' && !/^(?:__|<)/.test(name);

function bracketed({ preview, type, children = [] }: Row, contents: Masked): Masked {
  if (preview === 'keys') return masked`{${contents}}`;
  if (preview !== 'items') return masked`${type}(${contents})`;
  if (type === 'tuple')
    return sizeOf(children) === 1 && contents !== MORE ? masked`(${contents},)` : masked`(${contents})`;
  if (type !== 'set' && type !== 'frozenset') return masked`[${contents}]`;
  return contents ? masked`{${contents}}` : masked`${type}()`;
}
