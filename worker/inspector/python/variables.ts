/** Fills the scopes of Python frames, which stay empty until somebody looks. */
import type { KediError } from '../../errors';
import { frameNumbers, pythonSite } from '../../interpreter/core/python/frames';
import { Binding } from '../../interpreter/state/binding';
import type { Site } from '../../interpreter/state/lane';
import { stackOf } from '../../interpreter/state/scope';
import { INSPECTOR_THREAD } from '../../python/bridge';
import { budgets } from '../budgets';

export async function readPythonVariables(site: Site): Promise<void> {
  const frames = stackOf(site).slice(0, budgets.frames);
  const scopes = frames.map(({ scope }) => scope).filter((scope) => frameNumbers.has(scope));
  if (scopes.length === 0) return;
  const numbers = scopes.map((scope) => frameNumbers.get(scope) as number);
  const read = await site.lane.bridge.ask(INSPECTOR_THREAD, 'frameVariables', numbers);
  for (const [at, { variables }] of scopes.entries()) {
    if (read[at]) variables.clear();
    for (const [name, value] of read[at] ?? []) variables.set(name, new Binding(value));
  }
}

/** The Python line that raised `error`, within the statement at `site`. */
export async function failedSite(site: Site, { exception }: KediError): Promise<Site> {
  if (!exception) return site;
  return pythonSite(site, await site.lane.bridge.ask(INSPECTOR_THREAD, 'failedFrames', exception));
}
