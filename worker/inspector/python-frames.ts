/** Fills the scopes of Python frames, which are empty until a stop or a condition needs them. */
import type { KediError } from '../errors';
import { pythonFrames, pythonSite } from '../interpreter/core/python/frames';
import { Binding, type Place, type Scope, type Site, stackOf } from '../interpreter/state';
import { budgets } from '../protocol/budgets';
import { readCopy } from '../protocol/history/copies';
import {
  type FrameVariable,
  INSPECTOR_THREAD,
  type LibraryFrame,
  type PyObject,
  type PythonPlace,
  type Value,
} from '../python';
import { PastObject } from './snapshots/describing';

export interface FileOpener {
  /** Makes modules of the files that the run has not met yet, as a library's are when its code may stop. */
  openFiles(places: PythonPlace[]): Promise<unknown>;
}

/** The library frames through which a Python frame was called, once it has been read. */
export const libraryCallers = new WeakMap<Scope, LibraryFrame[] | undefined>();

/** Those that a stop at `site` shows. */
export function pythonScopesOf(site: Place): Scope[] {
  const shown = stackOf(site).slice(0, budgets.frames);
  return [...new Set(shown.flatMap(({ scope }) => scope.chain()))].filter((scope) => pythonFrames.has(scope));
}

/** The innermost Python frame of the stack, as the kernel described it. */
export function innermostPythonPlace(site: Place): PythonPlace | undefined {
  let place: Place | undefined = site;
  while (place && !place.scope.activation.isPython) place = place.scope.activation.caller;
  return place && pythonFrames.get(place.scope)?.place;
}

/** The frame of a coroutine that awaits, on another kernel thread, the call that `site` is in. */
export function awaitingCaller(site: Place): { caller: Place; thread: number; task?: number } | undefined {
  for (const caller of stackOf(site)) {
    const { awaitsOn: thread, task } = pythonFrames.get(caller.scope)?.place ?? {};
    if (thread !== undefined) return { caller, thread, task };
  }
  return undefined;
}

export async function readPythonVariables(site: Site): Promise<void> {
  const waiting = pythonScopesOf(site).flatMap((scope) => {
    const { place, isGlobals = false } = pythonFrames.get(scope) ?? {};
    return place?.number === undefined ? [] : { scope, wanted: [place.number, isGlobals] as [number, boolean] };
  });
  if (waiting.length === 0) return;
  const wanted = waiting.map((each) => each.wanted);
  const read = await site.lane.bridge.ask(INSPECTOR_THREAD, 'readFrames', wanted);
  for (const [at, { scope }] of waiting.entries()) if (read[at]) fill(scope, read[at].variables, read[at].callers);
}

/** The Python line that raised `exception`, within the statement at `statement`. */
export async function failedSite(
  statement: Site,
  exception: PyObject | undefined,
  files: FileOpener,
  syntax?: KediError['syntax'],
): Promise<Site> {
  if (!exception) return statement;
  const places = await statement.lane.bridge.ask(INSPECTOR_THREAD, 'failedFrames', exception);
  // Code that does not compile has no frame. A fragment on its statement's line needs none.
  if (syntax && !(syntax.path === statement.scope.activation.module.source.path && syntax.line === statement.at.line))
    places.push({
      path: syntax.path,
      line: syntax.line,
      name: /\.pyw?$/i.test(syntax.path) ? '<module>' : null,
      globals: 0,
    });
  await files.openFiles(places);
  const site = pythonSite(statement, places);
  for (const scope of pythonScopesOf(site)) {
    const { place, isGlobals } = pythonFrames.get(scope) ?? {};
    const variables = isGlobals ? place?.ended?.globals : place?.ended?.variables;
    if (variables) fill(scope, variables, place?.ended?.callers);
  }
  return site;
}

function fill(scope: Scope, read: FrameVariable[], callers: LibraryFrame[] | undefined): void {
  const before = new Map(scope.variables);
  scope.variables.clear();
  for (const variable of read) {
    const [name] = variable;
    const binding = new Binding(valueOf(variable));
    binding.note = before.get(name)?.note;
    scope.variables.set(name, binding);
  }
  libraryCallers.set(scope, callers);
}

function valueOf(variable: FrameVariable): Value {
  if (variable.length === 2) return variable[1];
  const [, , type, copy] = variable;
  return new PastObject(() => (copy ? readCopy(copy) : { type, text: '<not captured>', standIn: true }));
}
