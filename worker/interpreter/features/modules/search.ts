/** Where an import's module comes from: beside the importing file, from our bundle, or from an installed package. */
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { KediError, unsupported } from '../../../errors';
import type { SourceFile, SupervisorApi } from '../../../protocol/messages';

const BUILT_IN = ['errors', 'require', 'filesystem', 'helpers', 'media', 'decisions'];
const UNSUPPORTED = ['sandbox', 'this', 'wordle'];
const REMOVED = ['typesafe', 'laya'];

export async function findModule(
  { loadSource, home }: Pick<SupervisorApi, 'loadSource'> & { home: string | undefined },
  importer: string,
  name: string,
): Promise<SourceFile> {
  const tried: string[] = [];
  const load: Load = async (path) => {
    tried.push(path);
    const result = await loadSource(path);
    if (result.kind === 'invalid') throw new KediError('KediParseError', `in ${name}.kedi\n${result.report.trimEnd()}`);
    return result.kind === 'loaded' ? result.source : undefined;
  };

  const beside = await load(join(dirname(importer), `${name}.kedi`));
  if (beside) return beside;
  if (UNSUPPORTED.includes(name)) throw unsupported(`the built-in module '${name}'`);
  const builtIn =
    BUILT_IN.includes(name) && (await load(join(import.meta.dirname, 'python', 'modules', `${name}.kedi`)));
  if (builtIn) return { ...builtIn, isLibrary: true };
  tried.push('the built-in modules');
  const installed = await findInstalled(home, name, load);
  if (installed) return installed;
  const advice = REMOVED.includes(name) ? "Kedi removed it, so import 'decisions' instead; " : '';
  throw new KediError('ModuleNotFoundError', `there is no module '${name}'; ${advice}tried ${tried.join(', then ')}`);
}

type Load = (path: string) => Promise<SourceFile | undefined>;

async function findInstalled(home: string | undefined, name: string, load: Load): Promise<SourceFile | undefined> {
  if (home && !isAbsolute(home)) throw new KediError('ValueError', `KEDI_HOME must be absolute to look for '${name}'`);
  const [packageName = '', ...within] = name.split('/');
  const manifest = await load(join(home || join(homedir(), '.kedi'), 'registry', packageName, 'package.kedi'));
  if (!manifest) return undefined;
  const damaged = (problem: string): KediError =>
    new KediError('ImportError', `the installed package '${packageName}' is damaged: ${manifest.path} ${problem}`);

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
  return source;
}
