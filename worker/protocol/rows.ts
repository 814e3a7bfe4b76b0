/** Turns descriptions into rows, for the program's values and the data of model calls alike: redacted by name, masked, and only then cut. */
import { masked, type Masked } from '../../base/masked';
import { type Secrets, TRUNCATED, VALUE_MARKER } from '../../base/secrets';
import {
  hides,
  type Sensitivity,
  sensitivityInPair,
  sensitivityOf,
  sensitivityOfField,
  stronger,
} from '../../base/sensitivity';
import { budgets } from './budgets';
import { cutRow, type Row } from './snapshot';

/** A copy of a value, not masked yet. Without `text`, `size` or `promise` the value is opaque. `Handle` names an object of the kernel. */
export interface DescriptionOf<Handle> {
  type: string;
  /** A string's own characters, or another scalar as Python shows it, cut at `DescriptionBudget.chars`. */
  text?: string;
  /** For another type whose `text` is that of a string or of bytes. */
  base?: 'str' | 'bytes';
  /** The text is ours, and says why there is no value. */
  standIn?: boolean;
  /** For a long string. */
  whole?: Handle | string;
  /** The bytes of an image. */
  picture?: Handle;
  /** How many children a container has, of which `children` holds the first. */
  size?: number;
  children?: [name: string, access: 'name' | 'index' | 'key' | null, value: DescriptionOf<Handle>][];
  /** A record of the attributes that a container has beside its items. */
  members?: DescriptionOf<Handle>;
  /** The names of an object's properties. */
  properties?: string[];
  /** The object itself, when it has properties or children that are left out, and this is no copy for the history. */
  source?: Handle;
  indexed?: boolean;
  record?: boolean;
  positional?: boolean;
  /** Where it does not follow from the above. A container with a `text` otherwise has none. */
  preview?: Row['preview'];
  /** A frame, a series or an array. */
  table?: boolean;
  /** A series knows the name of its column, which hides its cells whatever the series is called now. */
  ownName?: string;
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

type Content = Omit<Row, 'name' | 'access'>;

/** What is left of each string once a stop has used up its characters. */
const SHORTEST_CHARS = 64;
const BYTES_PREFIX = /^b(?=['"])/;

/** Never reused, so that a late request cannot read another stop's container. */
let lastCut = 0;

/** Where a container's rows go on, or where an object's properties are read. */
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
  /** Likewise, the images. */
  readonly pictures: Handle[] = [];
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
    const reference = this.refer({ container, stringChars, sensitivity });
    return [...rows, { ...cutRow(masked`${mark} ${size - rows.length} more`), rest: { reference, size } }];
  }

  /** Each snapshot and each page has a budget of its own. */
  resetBudget(): void {
    this.charsLeft = budgets.stopChars;
  }

  /** Children that the snapshot left out. */
  pageOf({ container, stringChars, sensitivity }: Cut<Handle>, children: DescriptionOf<Handle>['children']): Row[] {
    this.resetBudget();
    return this.childRows({ ...container, children }, stringChars, sensitivity);
  }

  private refer(cut: Cut<Handle>): number {
    this.cuts.set(++lastCut, cut);
    return lastCut;
  }

  private childRows(container: DescriptionOf<Handle>, stringChars: number, outer: Sensitivity): Row[] {
    const { children = [], indexed } = container;
    const sensitivities = childSensitivities(container, outer);
    return children.map(([key, access, child], at) => {
      // A position is ours, but a key is the program's, even one that is a number.
      const name = indexed ? masked`${Number(key)}` : this.text(key, budgets.stringChars);
      const sensitivity = sensitivities[at] as Sensitivity;
      return { name, access: (name === key && access) || undefined, ...this.content(child, stringChars, sensitivity) };
    });
  }

  private content(described: DescriptionOf<Handle>, stringChars: number, byKey: Sensitivity): Content {
    const value = described.promised ?? described;
    const type = this.secrets.mask(value.type);
    const row: Content = { value: VALUE_MARKER, type };
    const sensitivity = withOwnNames(value, withOwnNames(described, byKey));
    if (isHidden(value, sensitivity)) return row;
    row.call = value.capture?.callId;
    if (value.picture && this.canReadMore) row.picture = this.pictures.push(value.picture);
    if (value.cycle) return { ...row, value: masked`<cycle>` };

    if (value.members) row.members = this.rowsOf(value.members, stringChars, sensitivity);
    if (value.properties && this.canReadMore) {
      const reference = this.refer({ container: { ...value, record: true, indexed: false }, stringChars, sensitivity });
      row.properties = { reference, names: value.properties.map((name) => this.text(name, budgets.stringChars)) };
    }
    if (value.size === undefined) {
      if (value.text !== undefined) return this.withScalar(row, value, value.text, stringChars);
      return { ...row, value: masked`<opaque ${type} ...>` };
    }
    const { size, text, indexed, record, positional, takenAtLine } = value;
    const cut = (value.children?.length ?? 0) < size || undefined;
    const children = this.rowsOf(value, stringChars, sensitivity);
    const summary =
      text === undefined
        ? masked`${type} (${size} ${record ? 'field' : 'item'}${size === 1 ? '' : 's'})`
        : this.text(text, budgets.stringChars);
    const usual = indexed ? 'items' : record ? 'fields' : 'keys';
    const preview = value.preview ?? (text === undefined ? usual : undefined);
    // V8 is many times slower to add fields after a spread.
    return Object.assign(row, {
      value: summary,
      preview,
      takenAtLine,
      children,
      indexed,
      positional,
      cut,
      table: value.table,
    });
  }

  private withScalar(row: Content, value: DescriptionOf<Handle>, text: string, stringChars: number): Content {
    // Python copies only the start of a long text, and that copy may end inside a secret.
    const isPartial = typeof value.whole !== 'string' && text.length > budgets.stringChars;
    const maxChars = this.charsLeft <= 0 ? SHORTEST_CHARS : isPartial ? budgets.stringChars : stringChars;
    if ((value.base ?? value.type) === 'str' && !value.standIn) {
      const { bare, quoted } = this.secrets.quoteUpTo(text, maxChars);
      // A string that is all secret reads as any other hidden value.
      if (bare === VALUE_MARKER) return row;
      row.value = quoted;
      row.quoted = true;
      if (quoted.length !== bare.length + 2 || text.length > maxChars) row.text = bare;
    } else row.value = this.text(text, maxChars);
    this.charsLeft -= row.value.length;
    if (text.length <= maxChars) return row;
    const whole = value.whole ?? (isPartial ? undefined : text);
    return { ...row, cut: true, reference: whole === undefined ? undefined : this.texts.push(whole) };
  }

  private text(text: string, maxChars: number): Masked {
    return this.secrets.maskUpTo(text, maxChars);
  }
}

/** What each child's name, and its container's, make of it. */
export function childSensitivities<Handle>(
  { children = [], indexed, record, type }: DescriptionOf<Handle>,
  outer: Sensitivity,
): Sensitivity[] {
  const inPair = sensitivityInPair(indexed && children.length === 2 ? children[0]?.[2].text : undefined);
  return children.map(([key], at) =>
    record
      ? sensitivityOfField(type, key, outer)
      : sensitivityOf(indexed ? '' : key.replace(BYTES_PREFIX, ''), at === 1 ? stronger(outer, inPair) : outer),
  );
}

export function isHidden<Handle>(value: DescriptionOf<Handle>, sensitivity: Sensitivity): boolean {
  return sensitivity !== 'none' && hides(sensitivity, valueToHide(value));
}

export function withOwnNames<Handle>(
  { capture, ownName, sensitivity, base, type }: DescriptionOf<Handle>,
  byKey: Sensitivity,
): Sensitivity {
  // A subclass of `str` may be named for what it holds, as `Password` is.
  if (base && sensitivityOf(type) === 'strong') return 'strong';
  let named = capture ? stronger(byKey, sensitivityOf(capture.name)) : byKey;
  if (ownName) named = stronger(named, sensitivityOf(ownName));
  return sensitivity ? stronger(named, sensitivity) : named;
}

/** A value as `hides` takes it. */
function valueToHide<Handle>(value: DescriptionOf<Handle>): unknown {
  const { base: type = value.type, text = '' } = value;
  if (type === 'NoneType' || type === 'bool') return null;
  if (type === 'str') return text;
  if (type !== 'bytes') return value;
  // Random bytes are mostly escapes, and are judged as their hex would be.
  const inner = text.replace(/^(?:bytearray\()?b['"]|['"]\)?$/g, '');
  return inner.split('\\x', 9).length > 8 ? Buffer.from(inner).toString('hex') : inner;
}
