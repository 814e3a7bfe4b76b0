import { KediError } from '../../../errors';
import * as search from '../../../protocol/module-search';

/** Fails with an error of the program's. */
export function findModule(
  { loadSource, home }: Omit<search.ModuleSearch, 'failure'>,
  importer: string,
  name: string,
): Promise<search.FoundModule> {
  const failure = (type: string, message: string): Error => new KediError(type, message);
  return search.findModule({ loadSource, home, failure }, importer, name);
}
