/** Python frames as sites, so that one stack holds both languages and whatever reads a site reads them too. */
import type { PythonPlace } from '../../../python';
import { Activation, Scope, type Site } from '../../state';

export const FENCE_FRAME = '<python>';
const MODULE_FRAME = '<module>';

/** What a scope stands for: the variables of a frame, or the globals of its module. */
export interface PythonFrame {
  place: PythonPlace;
  isGlobals: boolean;
}

/** The scopes are empty until the debugger reads them. */
export const pythonFrames = new WeakMap<Scope, PythonFrame>();

/** The innermost of the frames that `statement` is running, which come outermost first. Built-in modules have none. */
export function pythonSite(statement: Site, places: PythonPlace[]): Site {
  const { lane, scope: around } = statement;
  /** The scope of a fence or module, by the identity of its globals, for the functions that it defines. */
  const tops = new Map<number, Scope>();
  let site = statement;
  for (const place of places) {
    const { path, line, name, globals } = place;
    const module = around.modules.get(path);
    if (!module || module.source.isLibrary) continue;
    const scopeIn = (parent: Scope | undefined, frameName: string, caller?: Site): Scope => {
      const activation = new Activation(frameName, module, parent?.activation, caller, true);
      const scope = new Scope(parent, activation, around.configuration);
      pythonFrames.set(scope, { place, isGlobals: frameName === MODULE_FRAME });
      if (frameName === MODULE_FRAME || name === null) tops.set(globals, scope);
      return scope;
    };
    const topLevel = (): Scope | undefined => {
      if (module.source.isPython) return scopeIn(undefined, MODULE_FRAME);
      return module === around.activation.module ? around.chain().at(-1) : undefined;
    };
    const parent = name === null ? around : name === MODULE_FRAME ? undefined : (tops.get(globals) ?? topLevel());
    site = { lane, scope: scopeIn(parent, name ?? FENCE_FRAME, site), at: { line, column: 1 } };
  }
  return site;
}
