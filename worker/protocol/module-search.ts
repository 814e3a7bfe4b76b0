/** Where an import's module comes from: beside the importing file, from our bundle, or from an installed package. */
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { notSupported, refused } from '../../base/refusals';
import type { SourceFile, SupervisorApi } from './messages';

const BUILT_IN = ['errors', 'require', 'filesystem', 'helpers', 'media', 'decisions', 'sandbox'];
const REMOVED = ['typesafe', 'laya'];

export interface ModuleSearch extends Pick<SupervisorApi, 'loadSource'> {
  /** `KEDI_HOME`. */
  home: string | undefined;
  /** Makes the error to throw. `type` is its Python class. */
  failure: (type: string, message: string) => Error;
}

/** `adapters` are those that its package declares. */
export type FoundModule = SourceFile & { adapters?: string[] };

/** Where Kedi keeps the bodies that it has generated for a file's `> auto:` procedures. */
export const cachePathOf = (path: string): string => path.replace(/\.kedi$/i, '.cache.kedi');

export async function findModule(search: ModuleSearch, importer: string, name: string): Promise<FoundModule> {
  const { loadSource, failure } = search;
  const tried: string[] = [];
  const load: Load = async (path) => {
    tried.push(path);
    const result = await loadSource(path);
    if (result.kind === 'invalid') throw failure('KediParseError', `in ${name}.kedi\n${result.report.trimEnd()}`);
    return result.kind === 'loaded' ? result.source : undefined;
  };

  const beside = await load(join(dirname(importer), `${name}.kedi`));
  if (beside?.path === importer) {
    const advice = 'To import another module of that name, rename this file';
    throw failure('ImportError', `this file imports itself: '${name}' is its own name. ${advice}`);
  }
  if (beside) return beside;
  const feature = refused.module(name);
  if (feature) throw failure('NotImplementedError', notSupported(feature));
  const builtIn =
    BUILT_IN.includes(name) && (await load(join(import.meta.dirname, 'python', 'modules', `${name}.kedi`)));
  if (builtIn) return { ...builtIn, isLibrary: true };
  tried.push('the built-in modules');
  const installed = await findInstalled(search, name, load);
  if (installed) return installed;
  const advice = REMOVED.includes(name) ? "Kedi removed it, so import 'decisions' instead; " : '';
  throw failure('ModuleNotFoundError', `there is no module '${name}'; ${advice}tried ${tried.join(', then ')}`);
}

type Load = (path: string) => Promise<SourceFile | undefined>;

async function findInstalled(
  { home, failure }: ModuleSearch,
  name: string,
  load: Load,
): Promise<FoundModule | undefined> {
  if (home && !isAbsolute(home)) throw failure('ValueError', `KEDI_HOME must be absolute to look for '${name}'`);
  const [packageName = '', ...within] = name.split('/');
  const manifest = await load(join(home || join(homedir(), '.kedi'), 'registry', packageName, 'package.kedi'));
  if (!manifest) return undefined;
  const damaged = (problem: string): Error =>
    failure('ImportError', `the installed package '${packageName}' is damaged: ${manifest.path} ${problem}`);

  const declared = manifest.program.package;
  if (declared?.name !== packageName) throw damaged('does not declare that package');
  const value = declared.fields.find((field) => field.name === 'source')?.value;
  const folder = value?.kind === 'raw' ? value.text : '';
  if (!folder || isAbsolute(folder) || folder.split(/[\\/]/).includes('..')) {
    throw damaged('must give a source folder inside the package');
  }
  const root = dirname(manifest.path);
  const source = await load(join(root, folder, `${within.join('/') || 'main'}.kedi`));
  if (source && !source.path.startsWith(root + sep)) throw damaged(`leads out of the package, to ${source.path}`);
  const adapters = declared.fields.find((field) => field.name === 'adapters')?.fields?.map((each) => each.name);
  return source && { ...source, adapters };
}
