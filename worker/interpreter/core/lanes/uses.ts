/**
 * Foresees which variables some statements may read and rebind, through every procedure and prelude function that
 * they can reach. It errs towards too many, which costs overlap. What it misses, `Section` catches when it happens.
 */
import { getOrCreate, memoized } from '../../../../base/maps';
import { blocksOf } from '../../../../grammar/stoppable-lines';
import type * as tree from '../../../../grammar/tree';
import { PyObject, type PythonNames } from '../../../python';
import type { Access, Binding, Module, Procedure, Scope, Site, Uses } from '../../state';

/** What a section may use: in all, and from each statement of its own to its end. */
export interface FutureUses {
  all: Uses;
  from?: Map<tree.Statement, Uses>;
}

/** The scope around the code, and the names that the code has declared since: variables, and procedures with theirs. */
interface Environment {
  scope: Scope;
  locals: Map<string, [tree.Procedure, Environment] | null>;
}

const FUNCTION_TYPES = ['function', 'method', 'partial'];

/** `own` are variables of the scope in which the statements will run, which no other section shares. */
export async function futureUsesOf(site: Site, statements: tree.Statement[], own: string[] = []): Promise<FutureUses> {
  const direct = new Map<tree.Statement, Uses>();
  await walk(statements, environmentIn(site.scope, own), async (statement, env) => {
    const search = new Search(site);
    await search.statement(statement, env);
    if (search.callsUnnamed) await search.givenProcedures();
    direct.set(statement, search.uses);
  });

  const from = new Map<tree.Statement, Uses>();
  const rest = (block: tree.Statement[], after: Uses): Uses =>
    block.reduceRight((later, statement) => {
      const inner = blocksOf(statement);
      const uses = union([later, direct.get(statement) as Uses, ...inner.map((each) => rest(each, later))]);
      // What a loop's pass has behind it comes again.
      if (statement.kind === 'for' || statement.kind === 'while') for (const each of inner) rest(each, uses);
      from.set(statement, uses);
      return uses;
    }, after);
  return { all: rest(statements, new Map()), from };
}

export async function usesOfProcedure(site: Site, procedure: Procedure): Promise<Uses> {
  const search = new Search(site);
  await search.procedure(procedure.node, environmentIn(procedure.scope));
  return search.uses;
}

/** Without what the procedures that it calls use. */
export async function usesOfStatement(site: Site, statement: tree.Statement): Promise<Uses> {
  const search = new Search(site, false);
  await search.statement(statement, environmentIn(site.scope));
  return search.uses;
}

interface FragmentUses {
  /** The variables that it may read, and those of them that it must be given before it starts. */
  all: Uses;
  early: Uses;
  /** What it may use while it holds a lock of the program's. */
  underLock: Uses;
  keepsLock: boolean;
}

export async function usesOfFragment(site: Site, python: tree.Python): Promise<FragmentUses> {
  const [own, called, locked] = [new Search(site, false), new Search(site), new Search(site)];
  await own.python(python, environmentIn(site.scope));
  const captured = (await namesOf(site, python)).captured.map((name) => site.scope.find(name));
  for (const [node, homes] of own.procedures) for (const home of homes.values()) await called.procedure(node, home);
  for (const [env, seen] of own.seen)
    for (const names of seen) if (names.locked.length > 0) await locked.names(lockedPartOf(names), env);
  const reached = [...own.seen.values()].flatMap((seen) => [...seen]);
  const locksAnywhere = reached.some((names) => names.locksAnywhere);
  const needsAll = locksAnywhere || reached.some((names) => names.reflects);
  const all: Uses = new Map([...own.reads].map((binding) => [binding, 'read']));
  // A fragment, and a function that it leaves behind, see a variable as it was at the fragment's start.
  const isEarly = (binding: Binding): boolean =>
    needsAll || locked.uses.has(binding) || captured.includes(binding) || called.uses.get(binding) === 'write';
  // What is acquired and never released is a rate limiter, for which no lane waits on another.
  const keepsLock =
    reached.some((names) => names.keepsLock) &&
    [...site.scope.modules.values()].some(({ source }) => source.text.includes('.release'));
  const early = new Map([...all].filter(([binding]) => isEarly(binding)));
  return { all, early, underLock: (locksAnywhere ? called : locked).uses, keepsLock };
}

export function hasWrite(uses: Uses): boolean {
  return [...uses.values()].includes('write');
}

export function union(parts: Uses[]): Uses {
  const uses: Uses = new Map();
  for (const part of parts) for (const [binding, access] of part) add(uses, binding, access);
  return uses;
}

function add(uses: Uses, binding: Binding, access: Access): void {
  if (access === 'write' || !uses.has(binding)) uses.set(binding, access);
}

function environmentIn(scope: Scope, own: string[] = []): Environment {
  return { scope, locals: new Map(own.map((name) => [name, null])) };
}

/** Gathers what can be reached from the code that it is given. */
class Search {
  readonly uses: Uses = new Map();
  readonly reads = new Set<Binding>();
  /** Each definition once for every scope that it has been made in. */
  readonly procedures = new Map<tree.Procedure, Map<Scope, Environment>>();
  callsUnnamed = false;
  readonly seen = new Map<Environment, Set<PythonNames>>();

  constructor(
    private readonly site: Site,
    private readonly entersProcedures = true,
  ) {}

  /** Without its blocks. */
  async statement(statement: tree.Statement, env: Environment): Promise<void> {
    if (statement.kind === 'assign') this.use(statement.name, 'write', env);
    for (const part of expressionsIn(statement)) {
      if (part.kind === 'python') await this.python(part, env);
      else if (part.kind === 'call') await this.call(part.name, env);
      else this.use(part.name, 'read', env);
    }
  }

  async python(python: tree.Python, env: Environment): Promise<void> {
    await this.names(await namesOf(this.site, python), env);
  }

  async procedure(node: tree.Procedure, home: Environment): Promise<void> {
    const homes = this.procedures.get(node) ?? new Map<Scope, Environment>();
    if (homes.has(home.scope)) return;
    this.procedures.set(node, homes.set(home.scope, home));
    if (!this.entersProcedures || home.scope.activation.module.source.isLibrary) return;
    const parameters = node.parameters.map(({ name }): [string, null] => [name, null]);
    const env = { scope: home.scope, locals: new Map([...home.locals, ...parameters]) };
    await walk(node.body, env, (statement, inner) => this.statement(statement, inner));
  }

  /** A callback or a closure need not have a name where it is called. */
  async givenProcedures(): Promise<void> {
    for (const { node, scope } of [...this.site.scope.modules.givenToPython])
      if (passedIn(scope.activation.module).has(node.name)) await this.procedure(node, environmentIn(scope));
  }

  private use(name: string, access: Access, { scope, locals }: Environment): void {
    const binding = locals.has(name) ? undefined : scope.find(name);
    if (!binding) return;
    add(this.uses, binding, access);
    if (access === 'read') this.reads.add(binding);
  }

  private async call(name: string, { scope, locals }: Environment): Promise<void> {
    const local = locals.get(name);
    if (local) return this.procedure(...local);
    const procedure = scope.activation.findProcedure(name);
    if (procedure) await this.procedure(procedure.node, environmentIn(procedure.scope));
  }

  /** A prelude function uses the variables of the fragment that calls it, so all of this stands at one place. */
  async names(names: PythonNames, env: Environment): Promise<void> {
    const seen = this.seen.get(env) ?? new Set();
    if (seen.has(names)) return;
    this.seen.set(env, seen.add(names));
    const { scope, locals } = env;
    for (const name of names.writes) this.use(name, 'write', env);
    for (const name of names.reflects ? scope.visibleNames() : names.reads) this.use(name, 'read', env);

    const modules = [...scope.modules.values()].filter(({ source }) => !source.isLibrary);
    const preludes = [];
    for (const module of modules) preludes.push(await definitionsOf(this.site, module));
    const defined = preludes.flatMap((definitions) => [...definitions.keys()]);
    const holdsFunction = (name: string): boolean => {
      if (defined.includes(name)) return false;
      const value = locals.has(name) ? locals.get(name) : scope.find(name)?.peek;
      if (value instanceof PyObject && FUNCTION_TYPES.includes(value.type)) return true;
      return names.callees.includes(name) && (locals.get(name) === null || scope.find(name) !== undefined);
    };
    const callsUnnamed = names.callsUnknown || names.reads.some(holdsFunction);
    this.callsUnnamed ||= callsUnnamed;
    const unnamed = callsUnnamed
      ? [...defined, ...scope.visibleNames()].filter((name) => modules.some((each) => passedIn(each).has(name)))
      : [];
    for (const name of [...names.reads, ...unnamed]) await this.call(name, env);
    for (const name of [...names.reads, ...names.attributes, ...unnamed])
      for (const reached of preludes.flatMap((definitions) => definitions.get(name) ?? []))
        await this.names(reached, env);
  }
}

/** Without its writes, which are stored when the fragment is over. */
function lockedPartOf(names: PythonNames): PythonNames {
  const within = (all: string[]): string[] => all.filter((name) => names.locked.includes(name));
  const { reads, attributes } = names;
  return {
    ...names,
    reads: within(reads),
    attributes: within(attributes),
    writes: [],
    callsUnknown: false,
    locked: [],
  };
}

/** Visits each statement, and those of its blocks, with the names that are declared by then. */
async function walk(
  statements: tree.Statement[],
  env: Environment,
  visit: (statement: tree.Statement, env: Environment) => Promise<void>,
): Promise<void> {
  for (const statement of statements) {
    await visit(statement, { ...env });
    // A map's body goes on in the scope of a pass.
    let inner: Environment | undefined;
    for (const block of blocksOf(statement)) {
      if (statement.kind === 'evolve') inner = env;
      else if (!inner || statement.kind !== 'for') inner = { scope: env.scope, locals: new Map(env.locals) };
      if (statement.kind === 'for') inner.locals.set(statement.binder, null);
      await walk(block, inner, visit);
    }
    if (statement.kind === 'procedure') env.locals.set(statement.name, [statement, env]);
    for (const name of declaredBy(statement)) env.locals.set(name, null);
  }
}

function declaredBy(statement: tree.Statement): string[] {
  switch (statement.kind) {
    case 'init':
    case 'invoke':
      return [statement.target.name];
    case 'prompt':
      return statement.text.segments.flatMap((segment) => (segment.kind === 'target' ? [segment.name] : []));
    case 'optimize':
      return declaredBy(statement.prompt);
    case 'task':
      return [statement.handle];
    case 'await':
      return statement.result ? [statement.result] : [];
    default:
      return [];
  }
}

const BLOCK_FIELDS = ['body', 'otherwise', 'map', 'arms'];

/** Wherever they stand in a node, but not in its blocks. */
function* expressionsIn(node: unknown): Generator<tree.Python | tree.Name | tree.Call> {
  if (typeof node !== 'object' || node === null) return;
  const part = node as tree.Segment;
  if (part.kind === 'python' || part.kind === 'name' || part.kind === 'call') yield part;
  for (const [field, child] of Object.entries(node)) if (!BLOCK_FIELDS.includes(field)) yield* expressionsIn(child);
}

const fragmentNames = new WeakMap<tree.Python, PythonNames>();
const preludeDefinitions = new WeakMap<Module, Map<string, PythonNames[]>>();

async function namesOf({ lane }: Site, python: tree.Python): Promise<PythonNames> {
  if (!fragmentNames.has(python)) fragmentNames.set(python, await lane.python('namesOfFragment', python.source));
  return fragmentNames.get(python) as PythonNames;
}

/** By each name that leads to them. A prelude that has not run yet has none. */
async function definitionsOf({ lane }: Site, module: Module): Promise<Map<string, PythonNames[]>> {
  const { prelude } = module.source.program;
  if (!prelude || module.preludeNames.size === 0) return new Map();
  let definitions = preludeDefinitions.get(module);
  if (!definitions) {
    definitions = new Map();
    for (const [defined, names] of await lane.python('namesOfPrelude', prelude.python.source))
      for (const name of defined) getOrCreate(definitions, name, () => []).push(names);
    preludeDefinitions.set(module, definitions);
  }
  return definitions;
}

/** A word that is not before a parenthesis, or that follows `lambda` in its line. */
const PASSED = /\blambda\b.*|\b\w+\b(?! *\()/g;

/** A function among these words of the file may be called by another name. */
const passedIn = memoized(({ source }: Module) => new Set(source.text.match(PASSED)?.join(' ').match(/\w+/g)));
