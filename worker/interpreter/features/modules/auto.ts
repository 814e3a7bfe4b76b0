/** `> auto:`, which runs the body that Kedi once generated into the file's cache. */
import { basename } from 'node:path';
import { notGenerated } from '../../../../base/refusals';
import { KediError } from '../../../errors';
import { cachePathOf } from '../../../protocol/module-search';
import type { Outcome } from '../../core/executor';
import { endInvocation } from '../../core/lifetimes';
import { declare } from '../../core/variables';
import { Activation, type Binding, Module, Scope, type Site } from '../../state';
import type { Loader } from './loading';

const caches = new WeakMap<Module, Promise<Module | undefined>>();

/** The body gets a frame in the cache file, with the procedure's variables and all that its own file defines. */
export async function executeAuto(loader: Loader, site: Site): Promise<Outcome> {
  const { lane, scope } = site;
  const { activation } = scope;
  const { module, name } = activation;
  const path = cachePathOf(module.source.path);
  if (!caches.has(module)) caches.set(module, loadCache(loader, site, path));
  const cache = await caches.get(module);
  const cached = cache?.source.program.statements
    .filter((node) => node.kind === 'procedure')
    .findLast((node) => node.name === name);
  if (!cache || !cached) throw new KediError('NotImplementedError', notGenerated(name, basename(path)));

  const own = scope.chain().filter((each) => each.activation === activation);
  const frame = new Activation(name, cache, activation.enclosing, site);
  const inner = new Scope(own.at(-1)?.parent, frame, scope.configuration);
  for (const { variables } of own.reverse()) {
    for (const [key, { peek, contract, annotation }] of variables) {
      declare(inner, key, peek, contract);
      (inner.variables.get(key) as Binding).annotation = annotation;
    }
  }
  try {
    return { value: (await loader.executor.block(lane, inner, cached.body))?.value ?? null };
  } finally {
    endInvocation(inner);
  }
}

async function loadCache(loader: Loader, { lane, scope }: Site, path: string): Promise<Module | undefined> {
  const result = await loader.loadSource(path);
  if (result.kind === 'missing') return undefined;
  if (result.kind === 'invalid')
    throw new KediError('KediParseError', `in ${basename(path)}\n${result.report.trimEnd()}`);
  const { source: owner, preludeNames, profiles } = scope.activation.module;
  const source = { ...result.source, program: { ...result.source.program, prelude: owner.program.prelude } };
  if (source.program.usesPython || owner.program.prelude) await lane.python('shareFile', owner.path, source.path);
  return Object.assign(new Module(source, loader.modules), { preludeNames, profiles });
}
