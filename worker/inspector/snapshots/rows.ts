/** Turns descriptions into the rows that leave the worker: redacted by name, masked, and only then cut. */
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import { isSensitiveName } from '../../../base/sensitive-names';
import { maskedText, TRUNCATED } from '../../protocol/shown-text';
import { CUT_ROW_NAME, type Row } from '../../protocol/snapshot';
import type { PyObject } from '../../python/values';
import { budgets } from '../budgets';
import type { Described } from './describing';

/** What is left of each string once a stop has used up its characters. */
const SHORTEST_CHARS = 64;
const BYTES_PREFIX = /^b(?=['"])/;

/** Never reused, so that a late request cannot read another stop's container. */
let lastCut = 0;

export class RowMaker {
  /** The containers that lost entries, by `Rest.reference`. */
  readonly cuts = new Map<number, { container: Described; stringChars: number }>();
  /** The long strings behind the rows' references, which count from 1. */
  readonly texts: (string | PyObject)[] = [];
  private charsLeft: number = budgets.stopChars;

  constructor(
    private readonly secrets: Secrets,
    /** False once the run is over, when nothing more can be read. */
    private readonly canReadMore = true,
  ) {}

  /** The children of a container, which may be a scope. */
  rowsOf(container: Described, stringChars: number = budgets.stringChars): Row[] {
    const { size = 0, tooDeep, source, leftOut } = container;
    const rows = this.childRows(container, stringChars);
    if (rows.length >= size) return rows;
    const mark = tooDeep ? '<truncated: depth>' : TRUNCATED;
    if (!this.canReadMore || !(source ?? leftOut)) {
      return [...rows, cutRow(`${mark} ${size - rows.length} more did not fit in the snapshot, and were not captured`)];
    }
    this.cuts.set(++lastCut, { container, stringChars });
    return [...rows, { ...cutRow(`${mark} ${size - rows.length} more`), rest: { reference: lastCut, size } }];
  }

  /** Children that were read later, with a budget of their own. */
  pageOf(page: Pick<Described, 'children' | 'indexed'>, stringChars: number): Row[] {
    this.charsLeft = budgets.stopChars;
    return this.childRows(page, stringChars);
  }

  private childRows({ children = [], indexed }: Pick<Described, 'children' | 'indexed'>, stringChars: number): Row[] {
    return children.map(([key, access, child]) => {
      // A position is ours, but a key is the program's, even one that is a number.
      const name = indexed ? key : this.text(key, budgets.stringChars);
      return { name, access: (name === key && access) || undefined, ...this.content(key, child, stringChars) };
    });
  }

  private content(key: string, described: Described, stringChars: number): Omit<Row, 'name' | 'access'> {
    const value = described.promised ?? described;
    const type = this.secrets.mask(value.type);
    const row: Omit<Row, 'name' | 'access'> = { value: VALUE_MARKER, type };
    const names = [key.replace(BYTES_PREFIX, ''), described.capture?.name, value.capture?.name];
    if (names.some((each) => each && isSensitiveName(each))) return row;
    row.call = value.capture?.callId;

    if (value.text !== undefined && value.size === undefined) {
      // Python copies only the start of a long text, and that copy may end inside a secret.
      const isPartial = typeof value.whole !== 'string' && value.text.length > budgets.stringChars;
      const maxChars = this.charsLeft <= 0 ? SHORTEST_CHARS : isPartial ? budgets.stringChars : stringChars;
      row.value = this.text(value.text, maxChars);
      this.charsLeft -= row.value.length;
      if (value.text.length <= maxChars) return row;
      const whole = value.whole ?? (isPartial ? undefined : value.text);
      return { ...row, cut: true, reference: whole === undefined ? undefined : this.texts.push(whole) };
    }
    if (value.cycle) return { ...row, value: '<cycle>' };
    if (value.size === undefined) return { ...row, value: `<opaque ${type} ...>` };
    const unit = `${value.record ? 'field' : 'item'}${value.size === 1 ? '' : 's'}`;
    const cut = (value.children?.length ?? 0) < value.size || undefined;
    const children = this.rowsOf(value, stringChars);
    const taken = value.takenAtLine === undefined ? '' : ` as of line ${value.takenAtLine}`;
    const summary =
      value.text === undefined ? `${type} (${value.size} ${unit})${taken}` : this.text(value.text, budgets.stringChars);
    return { ...row, value: summary, children, indexed: value.indexed, positional: value.positional, cut };
  }

  private text(text: string, maxChars: number): string {
    return maskedText(this.secrets, text, maxChars);
  }
}

function cutRow(why: string): Row {
  return { name: CUT_ROW_NAME, value: why, type: '' };
}
