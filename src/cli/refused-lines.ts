/** The lines of a program and of its imports at which a run would be refused. Nothing of the program is run. */
import { basename, relative } from 'node:path';
import { getOrCreate } from '../../base/maps';
import { notGenerated, notSupported, refused, refusedPackageAdapter } from '../../base/refusals';
import type { Secrets } from '../../base/secrets';
import type * as tree from '../../grammar/tree';
import { counted } from '../../worker/protocol/calls';
import type { SourceFile } from '../../worker/protocol/messages';
import { cachePathOf, findModule, type ModuleSearch } from '../../worker/protocol/module-search';
import { messageOf } from '../failures';
import type { Variables } from '../python/selection';
import { Sources } from '../run/sources';
import type { Finding } from './findings';

/** A statement or a member of a profile, in the innermost procedure around it. */
interface Place {
  path: string;
  node: tree.Statement;
  procedure?: string;
}

type Refusal = [line: number, message: string];

export async function examineProgram(path: string, env: Variables, secrets: Secrets): Promise<Finding> {
  const sources = new Sources(secrets, () => undefined);
  const loaded = sources.load(path);
  if (loaded.kind !== 'loaded')
    return { facts: [path], problem: loaded.kind === 'missing' ? 'There is no such file.' : loaded.report.trimEnd() };

  const { files, places, problems, adapters } = await follow(loaded.source, sources, env.KEDI_HOME);
  const directives = places.flatMap(({ node }) => (node.kind === 'directive' ? node : []));
  const usesLangchain =
    env.KEDI_ADAPTER === 'langchain' ||
    directives.some((each) => each.word === 'adapter' && textOf(each.value) === 'langchain');
  const lines = places.flatMap((place) => {
    const { node } = place;
    const problem = problems.get(place);
    const found: Refusal[] = problem ? [[node.line, problem]] : [];
    if (node.kind === 'directive') found.push(...refusalsOf(node, usesLangchain, adapters.get(place.path) ?? []));
    return found.map(([line, message]) => `\n${relative('.', place.path)}:${line}: ${message}`);
  });
  const checked = `Read ${counted(files, 'file')}. What Python computes is checked only as it runs.`;
  if (lines.length === 0) return { facts: [path, checked, 'No line is refused.'] };
  return { facts: [path, checked], problem: `A run fails if it uses any of these:${lines.join('')}` };
}

/**
 * Reads each file that a run could load, once. `problems` says why an import or a cached body cannot be had, and
 * `adapters` has those of the packages that each file imports.
 */
async function follow(
  program: SourceFile,
  sources: Sources,
  home: string | undefined,
): Promise<{ files: number; places: Place[]; problems: Map<Place, string>; adapters: Map<string, string[]> }> {
  const search: ModuleSearch = {
    home,
    loadSource: (path) => Promise.resolve(sources.load(path)),
    failure: (_, message) => new Error(message),
  };
  const files = new Set([program.path]);
  const places = placesIn(program.path, program.program);
  const problems = new Map<Place, string>();
  const adapters = new Map<string, string[]>();
  // The list grows while it is read.
  for (const place of places) {
    const { path, node, procedure = '' } = place;
    try {
      if (node.kind === 'auto' && !path.endsWith('.cache.kedi'))
        for (const each of cachedBody(sources, cachePathOf(path), procedure)) places.push(each);
      if (node.kind !== 'import') continue;
      const source = await findModule(search, path, node.module);
      getOrCreate(adapters, path, () => []).push(...(source.adapters ?? []));
      if (source.isLibrary || files.has(source.path)) continue;
      files.add(source.path);
      for (const each of placesIn(source.path, source.program)) places.push(each);
    } catch (error) {
      problems.set(place, messageOf(error));
    }
  }
  return { files: files.size, places, problems, adapters };
}

function cachedBody(sources: Sources, path: string, name: string): Place[] {
  const cache = sources.load(path);
  if (cache.kind === 'invalid') throw new Error(`in ${basename(path)}\n${cache.report.trimEnd()}`);
  const statements = cache.kind === 'loaded' ? cache.source.program.statements : [];
  const cached = statements.findLast((each) => each.kind === 'procedure' && each.name === name);
  if (!cached) throw new Error(notGenerated(name, basename(path)));
  return placesIn(path, cached);
}

/** The directives, imports and `> auto:` lines at any depth. The tree is plain data, so this knows none of its blocks. */
function placesIn(path: string, root: object): Place[] {
  const places: Place[] = [];
  const visit = (value: unknown, procedure?: string): void => {
    if (typeof value !== 'object' || value === null) return;
    const node = value as tree.Statement;
    if (['directive', 'import', 'auto'].includes(node.kind)) places.push({ path, node, procedure });
    else for (const child of Object.values(value)) visit(child, node.kind === 'procedure' ? node.name : procedure);
  };
  visit(root);
  return places.sort((a, b) => a.node.line - b.node.line);
}

function refusalsOf(directive: tree.Directive, usesLangchain: boolean, adapters: string[]): Refusal[] {
  const at = ({ line }: tree.Position, feature: string | undefined): Refusal[] =>
    feature ? [[line, notSupported(feature)]] : [];
  switch (directive.word) {
    case 'agent': {
      const name = directive.value ? textOf(directive.value) : (directive.fields[0]?.name ?? '');
      return at(directive, refused.agent(name) ?? refusedPackageAdapter(name, adapters));
    }
    case 'adapter':
      return at(directive, refusedPackageAdapter(textOf(directive.value), adapters));
    case 'model':
      return at(directive, refused.model(textOf(directive.value)));
    case 'fallback':
      return directive.values.flatMap((value) => at(value, refused.model(textOf(value))));
    case 'settings':
      return usesLangchain ? directive.fields.flatMap((each) => at(each, refused.langchainSetting(each.name))) : [];
    default:
      return [];
  }
}

/** Empty for Python, unless it is a plain string. */
function textOf(setting: tree.Setting): string {
  if (setting.kind === 'raw') return setting.text;
  return (setting.kind === 'python' && /^\s*(["'])([^"'\\]*)\1\s*$/.exec(setting.source)?.[2]) || '';
}
