/** The user's `.py` files as modules of the run, and a run whose program is one. */
import { dirname } from 'node:path';
import { asKediError, type KediError } from '../../../errors';
import type { PythonMain } from '../../../protocol/messages';
import { atSite } from '../../core/failures';
import { pythonSite } from '../../core/python/frames';
import { Binding, type Lane, Module, ROOT_POSITION, type Scope, type Site } from '../../state';
import type { Loader } from './loading';

/** Freezes a file on first use. `modules` then knows it by this spelling too. Undefined if it cannot be read. */
export async function openPythonFile(
  { modules, loadSource }: Pick<Loader, 'modules' | 'loadSource'>,
  path: string,
  content?: string,
): Promise<Module | undefined> {
  const known = modules.get(path);
  if (known || !/\.pyw?$/i.test(path)) return known;
  const result = await loadSource(path, content);
  if (result.kind !== 'loaded') return undefined;
  modules.realPaths.set(path, result.source.path);
  return modules.get(path) ?? new Module(result.source, modules);
}

/** One long request, within which the program may call back. Python reports its own error. Gives the exit code. */
export async function runPythonProgram(lane: Lane, scope: Scope, main: PythonMain): Promise<number> {
  const root = { lane, scope, at: ROOT_POSITION };
  const { path } = scope.activation.module.source;
  const [kind, target] = 'file' in main ? (['file', main.file] as const) : (['module', main.module] as const);
  if (kind === 'file') scope.modules.realPaths.set(target, path);
  const words = 'file' in main ? [main.asTyped] : ['-m', target];
  let error: KediError | undefined;
  try {
    await atSite(root, () => lane.python('runMain', kind, target, dirname(path), words));
  } catch (thrown) {
    error = asKediError(thrown);
    if (!error.exception) throw error;
  }
  lane.site = root;
  const exitCode = await lane.python('endMain', error?.exception ?? null);
  if (lane.listener) lane.site = await lastSite(root);
  return exitCode;
}

/** The end of `__main__`, with the globals that it leaves to look at. */
async function lastSite(root: Site): Promise<Site> {
  const [path = '', variables = []] = (await root.lane.python('mainGlobals')) ?? [];
  const text = root.scope.modules.get(path)?.source.text;
  if (text === undefined) return root;
  const site = pythonSite(root, [{ path, line: text.trimEnd().split('\n').length, name: '<module>', globals: 0 }]);
  for (const [name, value] of variables) site.scope.variables.set(name, new Binding(value));
  return site;
}
