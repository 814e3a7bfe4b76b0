/** The five steps of a file: after parsing, its imports, its prelude, its definitions and its statements. */
import type * as tree from '../../grammar/tree';
import { KediError } from '../errors';
import type { SourceFile } from '../protocol/messages';
import { INITIAL_CONFIGURATION } from './directives/configuration';
import { atSite } from './failures';
import { runPrelude } from './python/prelude';
import type { Lane } from './lanes';
import { findModule } from './module-search';
import { defineProcedure, defineType } from './procedures';
import { Activation, type Exported, Module, PROGRAM_FRAME, Scope, type Site } from './scope';
import { executeBlock, type Outcome } from './statements';
import { declare } from './variables';

const DECLARATIONS: tree.Statement['kind'][] = ['import', 'type', 'procedure', 'profile', 'capability', 'directive'];

/** What each import and top-level definition bound while its file loaded, and binds again when execution passes it. */
const bound = new WeakMap<tree.Statement, Map<string, Exported>>();

export function openModule(lane: Lane, source: SourceFile, importer?: Site): Scope {
  const module = new Module(source);
  module.listener = lane.run.listener;
  lane.run.modules.set(source.path, module);
  const scope = new Scope(undefined, new Activation(PROGRAM_FRAME, module, undefined, importer), INITIAL_CONFIGURATION);
  if (!source.isLibrary) injectInto(lane, scope);
  return scope;
}

/** Each file starts with the launch's `globals` as variables of its own. */
export function injectInto({ run }: Lane, scope: Scope): void {
  for (const [name, value] of run.injected) declare(scope, name, value);
}

export async function runModule(lane: Lane, scope: Scope): Promise<Outcome> {
  const { module } = scope.activation;
  const { statements, exports } = module.source.program;
  await loadModule(lane, scope);
  const outcome = await executeBlock(lane, scope, statements);

  const last = lane.site;
  const exported = new Map<string, Exported>();
  for (const at of exports) await atSite({ lane, scope, at }, () => collectExports({ lane, scope, at }, at, exported));
  module.exports = exported;
  lane.site = last;
  return outcome;
}

/**
 * Makes a file's procedures ready to call, each configured by the directives above it, and runs no other statement of
 * its top level. The entry stop is kept for whatever runs next.
 */
export async function loadWithoutRunning(lane: Lane, scope: Scope): Promise<void> {
  const { statements } = scope.activation.module.source.program;
  lane.run.isBeforeEntry = true;
  await loadModule(lane, scope);
  await executeBlock(
    lane,
    scope,
    statements.filter(({ kind }) => DECLARATIONS.includes(kind)),
  );
  lane.run.isBeforeEntry = false;
}

async function loadModule(lane: Lane, scope: Scope): Promise<void> {
  const { prelude, statements } = scope.activation.module.source.program;
  const step = (at: tree.Position, work: (site: Site) => Promise<void>, announce = false): Promise<void> => {
    const site = { lane, scope, at };
    return atSite(site, async () => {
      if (announce && !scope.activation.module.source.isLibrary) await lane.run.listener?.statement(site);
      await work(site);
    });
  };

  for (const node of statements) if (node.kind === 'import') await step(node, (site) => loadImport(site, node), true);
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
  bound.set(node, new Map([[node.name, definition]]));
  bind(site.scope, node.name, definition);
}

/** Binds a top-level definition again. False for any other, which its statement must still define. */
export function passDefinition(site: Site, node: tree.TypeDefinition | tree.Procedure | tree.Profile): boolean {
  const definition = bound.get(node)?.get(node.name);
  if (!definition) return false;
  if (definition.kind === 'procedure') definition.configuration = site.scope.configuration;
  bind(site.scope, node.name, definition);
  return true;
}

export function bindImport({ scope }: Site, node: tree.Import): void {
  for (const [name, definition] of bound.get(node) ?? []) {
    scope.variables.delete(name);
    scope.activation.procedures?.delete(name);
    scope.activation.types?.delete(name);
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

async function loadImport(site: Site, node: tree.Import): Promise<void> {
  const { lane } = site;
  const source = await findModule(site, node.module);
  const wanted = node.names?.map(({ name }) => name);
  const requireExported = (isExported: (name: string) => boolean): void => {
    const missing = wanted?.find((name) => !isExported(name));
    if (missing) throw new KediError('ImportError', `the module ${node.module} does not export '${missing}'`);
  };
  const listed = source.program.exports;
  requireExported((name) => listed.some(({ names }) => !names || names.some((each) => each.name === name)));

  if (!lane.run.modules.has(source.path)) await runModule(lane, openModule(lane, source, site));
  const exports = lane.run.modules.get(source.path)?.exports;
  if (!exports) throw new KediError('ImportError', `import cycle: the module ${node.module} is still loading`);
  requireExported((name) => exports.has(name));
  bound.set(node, wanted ? new Map([...exports].filter(([name]) => wanted.includes(name))) : exports);
  bindImport(site, node);
}

async function collectExports(site: Site, node: tree.Export, exported: Map<string, Exported>): Promise<void> {
  const { module } = site.scope.activation;
  const { injected } = site.lane.run;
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
  if (binding) return { kind: 'value', value: binding.value };
  const type = activation.findType(name);
  const definition = activation.findProcedure(name) ?? (type && { kind: 'type' as const, type }) ?? profiles.get(name);
  if (definition) return definition;
  const [value] = preludeNames.has(name) ? await lane.python('preludeValue', source.path, name) : [];
  if (value !== undefined) return { kind: 'value', value };
  throw new KediError('ImportError', `'${name}' is exported, but the file defines no such name`);
}
