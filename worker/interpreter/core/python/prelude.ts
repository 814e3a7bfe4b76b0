import type { Python } from '../../../../grammar/tree';
import type { Site } from '../../state';
import { gather } from './globals';

/** Runs a file's prelude, when its scope holds only what it imported. */
export async function runPrelude(site: Site, python: Python): Promise<void> {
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
  module.all.borrowedNames.push(...made.borrowed);
}
