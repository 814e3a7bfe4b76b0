/** The five steps of a file: after parsing, its imports, its prelude, its definitions and its statements. */
import { memoized } from '../../../../base/maps';
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { SourceFile, SupervisorApi } from '../../../protocol/messages';
import type { Value } from '../../../python';
import type { Executor, Outcome } from '../../core/executor';
import { atSite } from '../../core/failures';
import { defineProcedure, defineType } from '../../core/procedures';
import { gather } from '../../core/python/globals';
import { declare } from '../../core/variables';
import {
  Activation,
  type Binding,
  type Exported,
  INITIAL_CONFIGURATION,
  type Lane,
  Module,
  type Modules,
  PROGRAM_FRAME,
  Scope,
  type Site,
} from '../../state';
import { findModule } from './search';

/** What loading a file needs. */
export interface Loader extends Pick<SupervisorApi, 'loadSource'> {
  readonly executor: Executor;
  readonly modules: Modules;
  /** `KEDI_HOME`. */
  readonly home: string | undefined;
  /** The launch's `globals`, or the names that Python gives a program. */
  readonly injected: Map<string, Value>;
  /** The top level of each file, by real path. A program that Python runs loads its files anew each time. */
  readonly loaded: Map<string, Scope>;
  /** Set while a file loads for a run that begins elsewhere, such as in a test case. */
  isBeforeEntry?: boolean;
}

const DECLARATIONS: tree.Statement['kind'][] = ['import', 'type', 'procedure', 'profile', 'capability', 'directive'];

/** What each import and top-level definition bound while its file loaded, and binds again when execution passes it. */
const boundIn = memoized<Module, Map<tree.Statement, Map<string, Exported>>>(() => new Map());

const exportedVariables = new WeakMap<Exported, Binding>();

export function openModule(loader: Loader, source: SourceFile, importer?: Site): Scope {
  const module = new Module(source, loader.modules);
  const scope = new Scope(undefined, new Activation(PROGRAM_FRAME, module, undefined, importer), INITIAL_CONFIGURATION);
  loader.loaded.set(source.path, scope);
  if (!source.isLibrary) injectInto(loader, scope);
  return scope;
}

/** Each file starts with the launch's `globals` as variables of its own. */
export function injectInto({ injected }: Loader, scope: Scope): void {
  for (const [name, value] of injected) declare(scope, name, value);
}

export async function runModule(loader: Loader, lane: Lane, scope: Scope): Promise<Outcome> {
  const { module } = scope.activation;
  const { statements, exports } = module.source.program;
  await loadModule(loader, lane, scope);
  const outcome = await loader.executor.block(lane, scope, statements);

  const last = lane.site;
  const exported = new Map<string, Exported>();
  for (const at of exports)
    await atSite({ lane, scope, at }, () => collectExports(loader, { lane, scope, at }, at, exported));
  module.exports = exported;
  lane.site = last;
  return outcome;
}

/**
 * Makes a file's procedures ready to call, each configured by the directives above it, and runs no other statement of
 * its top level. The entry stop is kept for whatever runs next.
 */
export async function loadWithoutRunning(loader: Loader, lane: Lane, scope: Scope): Promise<void> {
  const { statements } = scope.activation.module.source.program;
  loader.isBeforeEntry = true;
  await loadModule(loader, lane, scope);
  await loader.executor.block(
    lane,
    scope,
    statements.filter(({ kind }) => DECLARATIONS.includes(kind)),
  );
  loader.isBeforeEntry = false;
}

async function loadModule(loader: Loader, lane: Lane, scope: Scope): Promise<void> {
  const { prelude, statements } = scope.activation.module.source.program;
  const step = (at: tree.Position, work: (site: Site) => Promise<void>, announce = false): Promise<void> => {
    const site = { lane, scope, at };
    return atSite(site, async () => {
      if (announce && !scope.activation.module.source.isLibrary) await lane.listener?.statement(site);
      await work(site);
    });
  };

  for (const node of statements)
    if (node.kind === 'import') await step(node, (site) => loadImport(loader, site, node), true);
  if (prelude) await step(prelude, (site) => runPrelude(site, prelude.python), true);
  for (const node of statements) if (node.kind === 'type') await step(node, (site) => register(site, node));
  for (const node of statements) {
    if (node.kind === 'procedure' || node.kind === 'profile' || node.kind === 'capability') {
      await step(node, (site) => register(site, node));
    }
  }
}

async function register(site: Site, node: tree.TypeDefinition | tree.Procedure | tree.Profile): Promise<void> {
  let definition: Exported;
  if (node.kind === 'type') definition = { kind: 'type', type: await defineType(site, node) };
  else if (node.kind === 'procedure') definition = await defineProcedure(site, node);
  else definition = { kind: 'profile', node, scope: site.scope };
  boundIn(site.scope.activation.module).set(node, new Map([[node.name, definition]]));
  bind(site.scope, node.name, definition);
}

/** A top-level definition was made while its file loaded, and is only bound again. */
export async function executeDefinition(
  site: Site,
  node: tree.TypeDefinition | tree.Procedure | tree.Profile,
): Promise<void> {
  const known = boundIn(site.scope.activation.module).get(node)?.get(node.name);
  if (known) bind(site.scope, node.name, known);
  else if (node.kind === 'type') await defineType(site, node);
  const definition = known ?? (node.kind === 'procedure' ? await defineProcedure(site, node) : undefined);
  if (definition?.kind === 'procedure') definition.configuration = site.scope.configuration;
}

export function bindImport(site: Site, node: tree.Import): void {
  const { scope, lane } = site;
  for (const [name, definition] of boundIn(scope.activation.module).get(node) ?? []) {
    scope.variables.delete(name);
    scope.activation.procedures?.delete(name);
    scope.activation.types?.delete(name);
    if (definition.kind === 'value') lane.listener?.reads?.importing(site, exportedVariables.get(definition));
    bind(scope, name, definition);
  }
}

function bind(scope: Scope, name: string, definition: Exported): void {
  const { activation } = scope;
  if (definition.kind === 'value') declare(scope, name, definition.value);
  else if (definition.kind === 'type') (activation.types ??= new Map()).set(name, definition.type);
  else if (definition.kind === 'procedure') (activation.procedures ??= new Map()).set(name, definition);
  else activation.module.profiles.set(name, definition);
}

async function loadImport(loader: Loader, site: Site, node: tree.Import): Promise<void> {
  const { lane } = site;
  const { module } = site.scope.activation;
  const source = await findModule(loader, module.source.path, node.module);
  module.packageAdapters.push(...(source.adapters ?? []));
  const wanted = node.names?.map(({ name }) => name);
  const requireExported = (isExported: (name: string) => boolean): void => {
    const missing = wanted?.find((name) => !isExported(name));
    if (missing) throw new KediError('ImportError', `the module ${node.module} does not export '${missing}'`);
  };
  const listed = source.program.exports;
  requireExported((name) => listed.some(({ names }) => !names || names.some((each) => each.name === name)));

  if (source.isLibrary && node.module === 'sandbox') await lane.bridge.activity.during(lane.bridge.pythonForSandbox());
  if (!loader.loaded.has(source.path)) await runModule(loader, lane, openModule(loader, source, site));
  const exports = loader.loaded.get(source.path)?.activation.module.exports;
  if (!exports) throw new KediError('ImportError', `import cycle: the module ${node.module} is still loading`);
  requireExported((name) => exports.has(name));
  const imported = wanted ? new Map([...exports].filter(([name]) => wanted.includes(name))) : exports;
  boundIn(module).set(node, imported);
  bindImport(site, node);
}

async function collectExports(
  { injected }: Loader,
  site: Site,
  node: tree.Export,
  exported: Map<string, Exported>,
): Promise<void> {
  const { module } = site.scope.activation;
  const isInjected = (name: string): boolean =>
    injected.has(name) && site.scope.find(name)?.value === injected.get(name);
  const everything = (): string[] =>
    [...site.scope.visibleNames(), ...module.profiles.keys(), ...module.preludeNames].filter(
      (name) => !name.startsWith('_') && !isInjected(name),
    );
  for (const name of node.names?.map((each) => each.name) ?? everything()) {
    exported.set(name, await exportedAs(site, name));
  }
}

async function exportedAs({ scope, lane }: Site, name: string): Promise<Exported> {
  const { activation } = scope;
  const { source, preludeNames, profiles } = activation.module;
  const binding = scope.find(name);
  if (binding) {
    const exported: Exported = { kind: 'value', value: binding.value };
    exportedVariables.set(exported, binding);
    return exported;
  }
  const type = activation.findType(name);
  const definition = activation.findProcedure(name) ?? (type && { kind: 'type' as const, type }) ?? profiles.get(name);
  if (definition) return definition;
  const [value] = preludeNames.has(name) ? await lane.python('preludeValue', source.path, name) : [];
  if (value !== undefined) return { kind: 'value', value };
  throw new KediError('ImportError', `'${name}' is exported, but the file defines no such name`);
}

/** Runs a file's prelude, when its scope holds only what it imported. */
async function runPrelude(site: Site, python: tree.Python): Promise<void> {
  const { module } = site.scope.activation;
  const { names, values } = await gather(site, site.scope.visibleNames());
  const variableNames = [...module.all.values()].flatMap(({ source }) => source.program.variableNames);
  const { path } = module.source;
  const made = await site.lane.python(
    'runPrelude',
    path,
    python.sourceLine,
    python.source,
    names,
    values,
    variableNames,
  );
  module.preludeNames = new Set(made.names);
  const { callerNames } = module.all;
  callerNames.push(...made.callerNames.filter((name) => !callerNames.includes(name)));
}
