/** Copies a lane's stack and scopes into a `Snapshot`. */
import { getOrCreate } from '../../../base/maps';
import { masked, type Masked } from '../../../base/masked';
import { MODEL_FRAME, type Place, type Scope, type Site, stackOf } from '../../interpreter/state';
import { budgets } from '../../protocol/budgets';
import type { Stop } from '../../protocol/messages';
import type { RowMaker } from '../../protocol/rows';
import { cutRow, type FrameSnapshot, type Row, type ScopeSnapshot, type Snapshot } from '../../protocol/snapshot';
import type { Description, PyObject } from '../../python';
import { libraryCallers } from '../python-frames';
import { type Returned, withReturnRow } from '../returns';
import { Describer, type Entry, type Shown } from './describing';
import type { ModelScopes } from './model-scopes';

export interface SnapshotOptions {
  modelScopes: ModelScopes;
  /** The Locals of the lane's previous stop. */
  previousLocals?: Row[];
  past?: Stop['past'];
  /** It is of a trace, which has no prelude. */
  isRecorded?: boolean;
  /** What the step that led here got from a procedure. */
  returned?: Returned;
}

export interface TakenSnapshot {
  snapshot: Snapshot;
  locals: Row[];
  /** What `snapshot.rows` were made from, by index. They are not masked. */
  descriptions: Description[];
  /** The Kedi scopes behind `snapshot.rows`, by index. */
  owners: Map<number, Scope>;
}

const UNCAPTURED_PRELUDE = cutRow(masked`<not captured> the history does not keep the prelude's names`);

export async function takeSnapshot(
  site: Site,
  maker: RowMaker<PyObject>,
  options: SnapshotOptions,
): Promise<TakenSnapshot> {
  const { secrets } = maker;
  const table = new ScopeTable(new Describer(site.lane.bridge, secrets.cutMargin));
  const stack = stackOf(site);
  const frames = stack.slice(0, budgets.frames).map((each): FrameSnapshot => ({
    ...frameAt(each, secrets.mask(each.scope.activation.name), table.scopesAt(each.scope)),
    callers: libraryCallers.get(each.scope)?.map((caller) => ({ ...caller, name: secrets.mask(caller.name) })),
  }));
  const beyond = stack[budgets.frames];
  if (beyond) frames.push(frameAt(beyond, masked`<truncated> ${stack.length - budgets.frames} more frames`, []));

  const { scopes } = frames[0] as FrameSnapshot;
  const { source, preludeNames } = site.scope.activation.module;
  const hasPythonScope = !source.isPython || preludeNames.size > 0;
  if (hasPythonScope && !options.past && !options.isRecorded) scopes.push(table.prelude(site));
  for (const [name, entries] of Object.entries(options.modelScopes))
    if (entries) scopes.push(table.model(secrets.mask(name), entries));

  const returned = options.returned && table.returned(options.returned);
  const rows = await table.complete(maker);
  const owners = new Map([...table.indexes].map(([scope, index]) => [index, scope]));
  const [top] = scopes;
  if (returned !== undefined && top) {
    // At the top level Globals shares these rows, so Locals gets a list of its own.
    rows[returned] = withReturnRow(rows[top.rows] ?? [], rows[returned] ?? []);
    owners.set(returned, owners.get(top.rows) as Scope);
    top.rows = returned;
  }
  const locals = rows[0] as Row[];
  const addScope = (name: Masked, kind: ScopeSnapshot['kind'], own: Row[]): unknown =>
    scopes.push({ name, kind, rows: rows.push(own) - 1 });
  if (options.past) {
    const position = {
      name: masked`statements back`,
      value: masked`${options.past.statementsBack}`,
      type: masked`int`,
    };
    if (hasPythonScope) addScope(masked`Python`, 'python', preludeNames.size > 0 ? [UNCAPTURED_PRELUDE] : []);
    addScope(masked`Past (read-only)`, 'history', [position]);
  }
  if (options.previousLocals) addScope(masked`Changes`, 'changes', changed(locals, options.previousLocals));
  return {
    snapshot: { frames, rows },
    locals,
    owners,
    descriptions: table.entries.map(({ description }) => description),
  };
}

function frameAt({ scope: { activation }, at }: Place, name: Masked, scopes: ScopeSnapshot[]): FrameSnapshot {
  return { name, path: activation.module.source.path, line: at.line, column: at.column, scopes };
}

/** The fields of a row that tell when or how it was read, and not what it holds. */
const INCIDENTAL = new Set<string>(['reference', 'takenAtLine', 'properties', 'picture'] satisfies (keyof Row)[]);

function changed(locals: Row[], previous: Row[]): Row[] {
  const before = new Map<string, Row[]>();
  for (const row of previous) getOrCreate(before, row.name, () => []).push(row);
  return locals.filter((row) => row.access && !before.get(row.name)?.some((old) => holdsSame(row, old)));
}

/** For two rows, or the same part of each. */
function holdsSame(one: unknown, other: unknown): boolean {
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return one === other;
  const [mine, theirs] = [one as Record<string, unknown>, other as Record<string, unknown>];
  for (const key in mine) if (!INCIDENTAL.has(key) && !holdsSame(mine[key], theirs[key])) return false;
  for (const key in theirs)
    if (!INCIDENTAL.has(key) && mine[key] === undefined && theirs[key] !== undefined) return false;
  return true;
}

/** The distinct scopes of one snapshot. Frames that share a scope share its rows. */
class ScopeTable {
  readonly entries: { description: Description; stringChars?: number }[] = [];
  readonly indexes = new Map<Scope, number>();

  constructor(private readonly describer: Describer) {}

  /** Each invocation's blocks are merged into one scope, which is known by the innermost of them. */
  scopesAt(innermost: Scope): ScopeSnapshot[] {
    // The model has no variables of its own, and shows those of its prompt.
    if (innermost.activation.name === MODEL_FRAME && innermost.parent) return this.scopesAt(innermost.parent);
    const chain = innermost.chain();
    const groups = chain.filter((scope, at) => scope.activation !== chain[at - 1]?.activation);
    const closures = groups.slice(1, -1).slice(0, budgets.closures);
    const globals = (groups.length > 1 ? groups : chain).at(-1) as Scope;
    return [
      { name: masked`Locals`, kind: 'locals', rows: this.variables(innermost) },
      ...closures.map((scope, at): ScopeSnapshot => ({
        name: masked`Closure ${at + 1}`,
        kind: 'closure',
        rows: this.variables(scope),
      })),
      { name: masked`Globals`, kind: 'globals', rows: this.variables(globals) },
    ];
  }

  prelude({ scope }: Place): ScopeSnapshot {
    const { source, preludeNames } = scope.activation.module;
    const description = preludeNames.size > 0 ? this.describer.describePrelude(source.path) : { type: 'dict' };
    return { name: masked`Python`, kind: 'python', rows: this.entries.push({ description }) - 1 };
  }

  model(name: Masked, entries: Shown): ScopeSnapshot {
    const description = this.describer.describe(entries);
    for (const child of description.children ?? []) child[1] = 'name';
    return { name, kind: 'model', rows: this.entries.push({ description, stringChars: budgets.modelStringChars }) - 1 };
  }

  returned({ name, value }: Returned): number {
    return this.entries.push({ description: this.describer.describe({ [name]: value }) }) - 1;
  }

  async complete(maker: RowMaker<PyObject>): Promise<Row[][]> {
    await this.describer.complete();
    maker.resetBudget();
    return this.entries.map(({ description, stringChars }) => maker.rowsOf(description, stringChars));
  }

  private variables(innermost: Scope): number {
    const known = this.indexes.get(innermost);
    if (known !== undefined) return known;
    const blocks = innermost.chain().filter(({ activation }) => activation === innermost.activation);
    // Inner blocks come first, so that a file with many variables never displaces a loop's own variables.
    const seen = new Set<string>();
    const children: NonNullable<Description['children']> = [];
    const leftOut: Entry[] = [];
    for (const { variables } of blocks) {
      const own: typeof children = [];
      for (const [name, { peek: value }] of variables) {
        if (seen.has(name)) continue;
        if (seen.size >= budgets.rows) leftOut.push([name, 'name', value]);
        else own.push([name, 'name', this.describer.describe(value)]);
        seen.add(name);
      }
      children.unshift(...own);
    }
    const index = this.entries.push({ description: { type: 'dict', size: seen.size, children, leftOut } }) - 1;
    this.indexes.set(innermost, index);
    return index;
  }
}
