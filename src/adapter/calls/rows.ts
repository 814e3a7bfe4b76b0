/** The `Model calls` scope of one stop. A row is built when its parent is opened, and masked when it is read. */
import { basename } from 'node:path';
import { masked, type Masked } from '../../../base/masked';
import { type Secrets, TRUNCATED } from '../../../base/secrets';
import { CUT_TEXT, timeText, tokensText } from '../../../worker/protocol/call-words';
import { MODEL_CALL_TYPE } from '../../../worker/protocol/kedi-fields';
import { textBudgets } from '../../../worker/protocol/shown-text';
import { containerText, cutRow, type Row } from '../../../worker/protocol/snapshot';
import { callIn, type CallList, type KeptCall } from '../../run/call-log';
import { contentOf, measuresOf, visibleEntries } from './content';

/** A row that the supervisor made, and so can say more about. */
export interface ShownRow extends Row {
  /** Its watch path, where that does not follow from its parent's. */
  address?: string;
  /** For a cut text: the text under a far larger limit. */
  readWhole?: () => Masked;
}

/** `$call2` is call 2. No variable's name starts like this, so neither can hide the other. */
export const CALL_SIGIL = '$';

const { modelStringChars, wholeTextChars } = textBudgets;

export class CallRows {
  private readonly byCall = new Map<KeptCall, CallRow>();
  private all: ShownRow[] | undefined;

  constructor(
    private list: CallList,
    private readonly secrets: Secrets,
  ) {}

  /** Shows a later state of the calls, after the user has changed one. */
  adopt(list: CallList): void {
    this.list = list;
    this.all = undefined;
  }

  /** The number of `rows`, known without building them. */
  get size(): number {
    return this.list.calls.length + Math.sign(this.list.forgotten);
  }

  get rows(): ShownRow[] {
    if (this.all) return this.all;
    const { calls, forgotten } = this.list;
    this.all = calls.flatMap((call) => (call ? this.rowOf(call) : []));
    if (forgotten > 0) this.all.push(cutRow(masked`${TRUNCATED} the first ${forgotten} calls are no longer kept`));
    return this.all;
  }

  /** By the name that follows the sigil in a watch. */
  named(name: string): ShownRow | undefined {
    const call = callIn(this.list, Number(/^call(\d+)$/.exec(name)?.[1]));
    return call && this.rowOf(call);
  }

  /** The call that produced a captured variable. */
  behind(row: Row): CallRow | undefined {
    const call = row.call === undefined ? undefined : callIn(this.list, row.call);
    return call && this.rowOf(call);
  }

  private rowOf(call: KeptCall): CallRow {
    const row = this.byCall.get(call) ?? new CallRow(call, this.secrets);
    this.byCall.set(call, row);
    return row;
  }
}

class CallRow implements ShownRow {
  readonly type = masked`${MODEL_CALL_TYPE}`;
  private madeChildren: ShownRow[] | undefined;
  private madeOrigin: ShownRow | undefined;

  constructor(
    readonly record: KeptCall,
    private readonly secrets: Secrets,
  ) {}

  get name(): Masked {
    return masked`call ${this.record.id}`;
  }

  get address(): string {
    return `${CALL_SIGIL}call${this.record.id}`;
  }

  get value(): Masked {
    const { lane, model, state, cut, changes } = this.record;
    const { usage, timeMs, answered } = measuresOf(this.record);
    const changed = changes && `${[...new Set(changes.map(({ what }) => what))].join(' and ')} set in the debugger`;
    const measures = [
      usage && tokensText(usage),
      timeMs !== undefined && timeText(timeMs),
      answered !== 'debugger' && answered,
      changed,
    ];
    return this.masked([this.place, lane, model, state, cut && CUT_TEXT, ...measures].filter(Boolean).join(', '));
  }

  get children(): ShownRow[] {
    return (this.madeChildren ??= rowsOf(contentOf(this.record), this.secrets));
  }

  /** The same call, as the child of a variable that it filled in. */
  get origin(): ShownRow {
    const { name, type, address, children, place, record } = this;
    const value = this.masked(`${name} at ${place}`);
    return (this.madeOrigin ??= { name: masked`<origin>`, value, type, address, children, call: record.id });
  }

  /** Gives the row a location. */
  get call(): number {
    return this.record.id;
  }

  private get place(): string {
    return `${basename(this.record.path)}:${this.record.line}`;
  }

  private masked(text: string): Masked {
    return this.secrets.maskUpTo(text, modelStringChars);
  }
}

function rowsOf(data: object, secrets: Secrets): ShownRow[] {
  return visibleEntries(data).map(([key, value]) => {
    if (Array.isArray(data)) return rowOf(masked`${Number(key)}`, 'index', value, secrets);
    const name = secrets.maskUpTo(key, modelStringChars);
    const access = /^[a-z_]\w*$/i.test(key) ? 'name' : 'key';
    return rowOf(name, name === key ? access : undefined, value, secrets);
  });
}

/** Any plain data, worded as Python would. */
function rowOf(name: Masked, access: Row['access'], data: unknown, secrets: Secrets): ShownRow {
  if (typeof data === 'string') {
    const cut = data.length > modelStringChars;
    return {
      name,
      access,
      type: masked`str`,
      get value() {
        return secrets.maskUpTo(data, modelStringChars);
      },
      ...(cut && { cut, readWhole: () => secrets.maskUpTo(data, wholeTextChars) }),
    };
  }
  if (typeof data === 'number') {
    return {
      name,
      access,
      type: Number.isInteger(data) ? masked`int` : masked`float`,
      value: secrets.mask(String(data)),
    };
  }
  if (typeof data === 'boolean')
    return { name, access, type: masked`bool`, value: data ? masked`True` : masked`False` };
  if (typeof data !== 'object' || data === null) return { name, access, type: masked`NoneType`, value: masked`None` };
  const indexed = Array.isArray(data);
  const type = indexed ? masked`list` : masked`dict`;
  let children: ShownRow[] | undefined;
  return {
    name,
    access,
    type,
    indexed,
    value: containerText(type, visibleEntries(data).length),
    get children() {
      return (children ??= rowsOf(data, secrets));
    },
  };
}
