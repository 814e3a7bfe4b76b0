/** The requests that list the files of a run. */
import { basename } from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { page } from '../stops/paging';
import { handler, type Handlers, optionalCount } from './handler';

export const sourceRequests: Handlers = {
  loadedSources: handler(z.object({}), ({ sources, dialect }): DebugProtocol.LoadedSourcesResponse['body'] => ({
    sources: sources.paths.map((path) => dialect.sourceOut(path)),
  })),

  modules: handler(
    z.object({ startModule: optionalCount, moduleCount: optionalCount }),
    ({ sources, dialect }, { startModule, moduleCount }): DebugProtocol.ModulesResponse['body'] => {
      const modules = sources.paths.map((path, at) => ({
        id: at + 1,
        name: basename(path, '.kedi'),
        path: dialect.sourceOut(path).path,
      }));
      return { modules: page(modules, startModule, moduleCount), totalModules: modules.length };
    },
  ),
};
