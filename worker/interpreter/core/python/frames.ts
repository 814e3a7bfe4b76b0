/** Python frames as sites, so that one stack holds both languages and whatever reads a site reads them too. */
import type { PythonPlace } from '../../../python';
import { Activation, Binding, Scope, type Site } from '../../state';

export const FENCE_FRAME = '<python>';

/** The kernel's number for the frame behind a scope. */
export const frameNumbers = new WeakMap<Scope, number>();

/** The innermost of the frames that `statement` is running, which come outermost first. Built-in modules have none. */
export function pythonSite(statement: Site, places: PythonPlace[]): Site {
  const { lane, scope: around } = statement;
  /** The fence's scope, by the identity of its globals, for the functions that it defines. */
  const fences = new Map<number, Scope>();
  let site = statement;
  for (const { path, line, name, globals, number, variables = [] } of places) {
    const module = around.modules.get(path);
    if (!module || module.source.isLibrary) continue;
    const topLevel = module === around.activation.module ? around.chain().at(-1) : undefined;
    const parent = name === null ? around : (fences.get(globals) ?? topLevel);
    const activation = new Activation(name ?? FENCE_FRAME, module, parent?.activation, site, true);
    const scope = new Scope(parent, activation, around.configuration);
    if (name === null) fences.set(globals, scope);
    if (number !== undefined) frameNumbers.set(scope, number);
    for (const [variable, value] of variables) scope.variables.set(variable, new Binding(value));
    site = { lane, scope, at: { line, column: 1 } };
  }
  return site;
}
