/** Turns descriptions into rows, for the program's values and the data of model calls alike: redacted by name, masked, and only then cut. */
import { masked, type Masked } from '../../base/masked';
import { type Secrets, TRUNCATED, VALUE_MARKER } from '../../base/secrets';
import { hides, type Sensitivity, sensitivityOf, stronger } from '../../base/sensitivity';
import { budgets } from './budgets';
import { cutRow, type Row } from './snapshot';

/** A copy of a value, not masked yet. Without `text`, `size` or `promise` the value is opaque. `Handle` names an object of the kernel. */
export interface DescriptionOf<Handle> {
  type: string;
  /** A scalar as Python shows it, cut at `DescriptionBudget.chars`. */
  text?: string;
  /** For a long string. */
  whole?: Handle | string;
  /** How many children a container has, of which `children` holds the first. */
  size?: number;
  children?: [name: string, access: 'name' | 'index' | 'key' | null, value: DescriptionOf<Handle>][];
  /** The container itself, when some of its children are left out and it is not a copy for the history. */
  source?: Handle;
  indexed?: boolean;
  record?: boolean;
  positional?: boolean;
  cycle?: boolean;
  tooDeep?: boolean;
  /** The callback behind a raw promise. */
  promise?: number;
  /** That of the name which a renamed value had. */
  sensitivity?: Sensitivity;
  /** The capture that the value came from, whatever it is called now. */
  capture?: { name: string; callId: number };
  /** For an object of the past that may have changed since it was copied. */
  takenAtLine?: number;
  /** What a raw promise stands for. */
  promised?: DescriptionOf<Handle>;
  /** In place of `source` for a container that the worker holds: the children that come after `children`. */
  leftOut?: unknown[];
}

/** What is left of each string once a stop has used up its characters. */
const SHORTEST_CHARS = 64;
const BYTES_PREFIX = /^b(?=['"])/;

/** Never reused, so that a late request cannot read another stop's container. */
let lastCut = 0;

/** Where a container's rows go on. */
interface Cut<Handle> {
  container: DescriptionOf<Handle>;
  stringChars: number;
  sensitivity: Sensitivity;
}

/** Serves one view of a stop, so the references in its rows stay valid when a change makes the snapshot again. */
export class RowMaker<Handle> {
  /** The containers that lost entries, by `Rest.reference`. */
  readonly cuts = new Map<number, Cut<Handle>>();
  /** The long strings behind the rows' references, which count from 1. */
  readonly texts: (string | Handle)[] = [];
  private charsLeft: number = budgets.stopChars;

  constructor(
    readonly secrets: Secrets,
    /** False once the run is over, when nothing more can be read. */
    private readonly canReadMore = true,
  ) {}

  /** The children of a container, which may be a scope. */
  rowsOf(
    container: DescriptionOf<Handle>,
    stringChars: number = budgets.stringChars,
    sensitivity: Sensitivity = 'none',
  ): Row[] {
    const { size = 0, tooDeep, source, leftOut } = container;
    const rows = this.childRows(container, stringChars, sensitivity);
    if (rows.length >= size) return rows;
    const mark = tooDeep ? masked`<truncated: depth>` : TRUNCATED;
    if (!this.canReadMore || !(source ?? leftOut)) {
      return [
        ...rows,
        cutRow(masked`${mark} ${size - rows.length} more did not fit in the snapshot, and were not captured`),
      ];
    }
    this.cuts.set(++lastCut, { container, stringChars, sensitivity });
    return [...rows, { ...cutRow(masked`${mark} ${size - rows.length} more`), rest: { reference: lastCut, size } }];
  }

  /** Each snapshot and each page has a budget of its own. */
  resetBudget(): void {
    this.charsLeft = budgets.stopChars;
  }

  /** Children that the snapshot left out. */
  pageOf({ container, stringChars, sensitivity }: Cut<Handle>, children: DescriptionOf<Handle>['children']): Row[] {
    this.resetBudget();
    return this.childRows({ indexed: container.indexed, children }, stringChars, sensitivity);
  }

  private childRows(
    { children = [], indexed }: Pick<DescriptionOf<Handle>, 'children' | 'indexed'>,
    stringChars: number,
    outer: Sensitivity,
  ): Row[] {
    // In a pair, such as one of `headers.items()`, the first may name the second. It may not, so the name is weak.
    const label = indexed && children.length === 2 ? children[0]?.[2].text : undefined;
    const inPair = label && sensitivityOf(label) !== 'none' ? 'weak' : 'none';
    return children.map(([key, access, child], at) => {
      // A position is ours, but a key is the program's, even one that is a number.
      const name = indexed ? masked`${Number(key)}` : this.text(key, budgets.stringChars);
      const sensitivity = sensitivityOf(
        indexed ? '' : key.replace(BYTES_PREFIX, ''),
        at === 1 ? stronger(outer, inPair) : outer,
      );
      return { name, access: (name === key && access) || undefined, ...this.content(child, stringChars, sensitivity) };
    });
  }

  private content(
    described: DescriptionOf<Handle>,
    stringChars: number,
    byKey: Sensitivity,
  ): Omit<Row, 'name' | 'access'> {
    const value = described.promised ?? described;
    const type = this.secrets.mask(value.type);
    const row: Omit<Row, 'name' | 'access'> = { value: VALUE_MARKER, type };
    const sensitivity = withOwnName(value, withOwnName(described, byKey));
    if (sensitivity !== 'none' && hides(sensitivity, valueToHide(value))) return row;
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
    if (value.cycle) return { ...row, value: masked`<cycle>` };
    if (value.size === undefined) return { ...row, value: masked`<opaque ${type} ...>` };
    const cut = (value.children?.length ?? 0) < value.size || undefined;
    const children = this.rowsOf(value, stringChars, sensitivity);
    const taken = value.takenAtLine === undefined ? '' : masked` as of line ${value.takenAtLine}`;
    const unit = value.record ? 'field' : 'item';
    const summary =
      value.text === undefined
        ? masked`${type} (${value.size} ${unit}${value.size === 1 ? '' : 's'})${taken}`
        : this.text(value.text, budgets.stringChars);
    return { ...row, value: summary, children, indexed: value.indexed, positional: value.positional, cut };
  }

  private text(text: string, maxChars: number): Masked {
    return this.secrets.maskUpTo(text, maxChars);
  }
}

function withOwnName<Handle>({ capture, sensitivity }: DescriptionOf<Handle>, byKey: Sensitivity): Sensitivity {
  const named = capture ? stronger(byKey, sensitivityOf(capture.name)) : byKey;
  return sensitivity ? stronger(named, sensitivity) : named;
}

/** A value as `hides` takes it. */
function valueToHide<Handle>(value: DescriptionOf<Handle>): unknown {
  const { type, text = '' } = value;
  if (type === 'NoneType' || type === 'bool') return null;
  if (type === 'str') return text;
  if (type !== 'bytes') return value;
  // Random bytes are mostly escapes, and are judged as their hex would be.
  const inner = text.slice("b'".length, -1);
  return inner.split('\\x', 9).length > 8 ? Buffer.from(inner).toString('hex') : inner;
}
