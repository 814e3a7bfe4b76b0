import type { Python } from '../../../grammar/tree';
import { GLOBALS_HINT, type KediError } from '../../errors';
import type { Site } from '../scope';
import { gather } from './globals';

/** Runs a file's prelude, when its scope holds only what it imported. */
export async function runPrelude(site: Site, python: Python): Promise<void> {
  const { run } = site.lane;
  const { module } = site.scope.activation;
  const { names, values } = await gather(site, site.scope.visibleNames());
  const variableNames = [...run.modules.values()].flatMap(({ source }) => source.program.variableNames);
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
  run.borrowedNames.push(...made.borrowed);
}

/** A fence that was meant for the prelude, but stands behind another statement, leaves no names. Says so if one is missed. */
export function explainStrayFence({ scope, at }: Site, error: KediError): void {
  const [, name] = (error.type === 'NameError' && /^name '(\w+)' is not defined/.exec(error.message)) || [];
  if (name === undefined) return;
  const defines = new RegExp(
    `^(?:(?:async def|def|class) ${name}\\b|(?:import|from) .*\\b${name}\\b|${name} *[:=])`,
    'm',
  );
  const fence = scope.activation.module.source.program.statements.find(
    (each) =>
      each !== at && each.kind === 'fragment' && each.python.form === 'fence' && defines.test(each.python.source),
  );
  if (!fence) return;
  const hint = ` (the fence on line ${fence.line} defines it, but only the prelude's names last: put that code in a fence at the top of the file)`;
  error.message = error.message.replace(GLOBALS_HINT, hint);
}
