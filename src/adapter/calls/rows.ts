/** The `Model calls` scope of one stop. A call's rows are built when it is opened. */
import { basename } from 'node:path';
import { masked, type Masked } from '../../../base/masked';
import { type Secrets, TRUNCATED } from '../../../base/secrets';
import { artifactText } from '../../../worker/protocol/artifacts';
import { budgets } from '../../../worker/protocol/budgets';
import { counted, CUT_TEXT, timeText, tokensText } from '../../../worker/protocol/calls';
import { MODEL_CALL_TYPE } from '../../../worker/protocol/kedi-fields';
import { type DescriptionOf, RowMaker } from '../../../worker/protocol/rows';
import { cutRow, type Row } from '../../../worker/protocol/snapshot';
import { callIn, type CallList, type KeptCall } from '../../run/call-log';
import { listArtifacts } from './artifacts';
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

const ARTIFACTS = 'artifacts';
const { modelStringChars, wholeTextChars } = budgets;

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
    return this.list.calls.length + Math.sign(this.list.forgotten) + (this.list.hasArtifacts ? 1 : 0);
  }

  get rows(): ShownRow[] {
    if (this.all) return this.all;
    const { calls, forgotten } = this.list;
    this.all = calls.flatMap((call) => (call ? this.rowOf(call) : []));
    if (this.list.hasArtifacts) this.all.push(artifactsRow(this.list, this.secrets));
    if (forgotten > 0) this.all.push(cutRow(masked`${TRUNCATED} the first ${forgotten} calls are no longer kept`));
    return this.all;
  }

  /** By the name that follows the sigil in a watch. */
  named(name: string): ShownRow | undefined {
    if (name === ARTIFACTS && this.list.hasArtifacts) return artifactsRow(this.list, this.secrets);
    const call = this.callNamed(name);
    return call && this.rowOf(call);
  }

  /** The data behind that row's children, not masked. */
  contentNamed(name: string): object | undefined {
    if (name === ARTIFACTS && this.list.hasArtifacts) return listArtifacts(this.list, () => true);
    const call = this.callNamed(name);
    return call && contentOf(call);
  }

  /** The call that produced a captured variable. */
  behind(row: Row): CallRow | undefined {
    const call = row.call === undefined ? undefined : callIn(this.list, row.call);
    return call && this.rowOf(call);
  }

  private callNamed(name: string): KeptCall | undefined {
    return callIn(this.list, Number(/^call(\d+)$/.exec(name)?.[1]));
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

function artifactsRow(list: CallList, secrets: Secrets): ShownRow {
  const artifacts = listArtifacts(list, () => true);
  const summaries = artifacts.map((each) => secrets.mask(`${each.ref} ${artifactText(each)}`));
  let children: ShownRow[] | undefined;
  return {
    name: masked`${ARTIFACTS}`,
    value: secrets.mask(counted(artifacts.length, 'artifact')),
    type: masked`list`,
    address: `${CALL_SIGIL}${ARTIFACTS}`,
    get children() {
      return (children ??= rowsOf(artifacts, secrets).map((row, at) => ({
        ...row,
        preview: undefined,
        value: summaries[at] ?? row.value,
      })));
    },
  };
}

function rowsOf(data: object, secrets: Secrets): ShownRow[] {
  const maker = new RowMaker<never>(secrets);
  // The worker's references mean nothing for a text that is held here.
  const readable = ({ reference, children, ...row }: Row): ShownRow => ({
    ...row,
    children: children?.map(readable),
    readWhole: reference ? () => secrets.maskUpTo(maker.texts[reference - 1] ?? '', wholeTextChars) : undefined,
  });
  return maker.rowsOf(describe(data), modelStringChars).map(readable);
}

/** Any plain data, in Python's words. */
function describe(data: unknown): DescriptionOf<never> {
  if (typeof data === 'string') return { type: 'str', text: data, whole: data };
  if (typeof data === 'number') return { type: Number.isInteger(data) ? 'int' : 'float', text: String(data) };
  if (typeof data === 'boolean') return { type: 'bool', text: data ? 'True' : 'False' };
  if (typeof data !== 'object' || data === null) return { type: 'NoneType', text: 'None' };
  const indexed = Array.isArray(data);
  const children: DescriptionOf<never>['children'] = visibleEntries(data).map(([key, value]) => {
    return [key, indexed ? 'index' : /^[a-z_]\w*$/i.test(key) ? 'name' : 'key', describe(value)];
  });
  return { type: indexed ? 'list' : 'dict', size: children.length, indexed, children };
}
