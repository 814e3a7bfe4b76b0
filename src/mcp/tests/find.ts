/** From a test's name to the launch that runs it. */
import { resolve, sep } from 'node:path';
import * as z from 'zod/mini';
import { shortPath } from '../../client/places';
import type { LaunchArguments } from '../../client/protocol';
import { messageOf } from '../../failures';
import { runGuarded } from '../../python/guarded-command';
import { statOf } from '../../run/source-file';
import type { Start } from '../adapter';
import { checked } from '../adapters/fields';
import { launchEnvironmentOf } from '../adapters/foreign';
import { cargo } from './cargo';
import { filesUnder, sourceOf } from './files';
import { go } from './go';
import { javascript } from './javascript';
import { pytest, unittest } from './python';
import type { FoundTest, Runner, Search } from './runner';

const RUNNERS: Runner[] = [pytest, unittest, javascript, go, cargo];
const LISTED = 20;

const fieldsSchema = z.object({
  test: z.string('must be the name of one test'),
  program: z.optional(z.string()),
  args: z._default(z.array(z.string()), []),
});

/** Rejects, with masked text, unless exactly one test has the name. `program` narrows the search to a file or folder. */
export async function findTest(
  given: LaunchArguments,
  { signal, known }: Start,
): Promise<FoundTest & { config: LaunchArguments }> {
  const { test: name, program, args } = checked(fieldsSchema, given, 'The launch');
  const { cwd, programEnv, secrets } = await launchEnvironmentOf(given, known);
  const run: Search['run'] = (argv, folder = cwd) =>
    runGuarded(argv, { cwd: folder, env: programEnv, signal, keptChars: Infinity });
  const place = program ?? cwd;
  const isFolder = statOf(place)?.isDirectory();
  let listing: Promise<string[]> | undefined;

  const filesFor = async ({ read, extensions, testFiles }: Runner): Promise<string[]> => {
    const spelled = read(name);
    if (!spelled) return [];
    const { file, word = '' } = spelled;
    if (file !== undefined) return [resolve(cwd, file)].filter((path) => statOf(path));
    if (!isFolder) return extensions.test(place) ? [place] : [];
    return (await (listing ??= filesUnder(place, signal))).filter(
      (path) => testFiles.test(path.slice(place.length).replaceAll(sep, '/')) && sourceOf(path).includes(word),
    );
  };

  const found: FoundTest[] = [];
  // One language's broken build must not hide another's test.
  const problems: string[] = [];
  for (const runner of RUNNERS) {
    const files = await filesFor(runner);
    if (files.length === 0) continue;
    try {
      found.push(...(await runner.find({ name, files, given, cwd, programEnv, secrets, signal, run })));
    } catch (error) {
      signal.throwIfAborted();
      problems.push(messageOf(error));
    }
  }
  const [test] = found;
  if (!test || found.length > 1) {
    const absent = `No test matches "${name}" in ${place}. A name is spelled as its runner does: ${RUNNERS.map(({ example }) => example).join('; ')}.`;
    throw new Error(secrets.mask(test ? severalOf(name, found, cwd) : problems.join('\n') || absent));
  }
  const ours = { test: undefined, program: undefined, stopOnEntry: false };
  return { ...test, config: { ...given, ...ours, ...test.launch, args: [...test.launch.args, ...args] } };
}

function severalOf(name: string, found: FoundTest[], cwd: string): string {
  const rows = found.map(
    (test) => `  ${test.name} (${test.runner}${test.file ? `, ${shortPath(cwd, test.file)}` : ''})`,
  );
  const heading = `${found.length} tests match "${name}". Give one's whole name, or its file as "program":`;
  return [heading, ...rows.slice(0, LISTED)].join('\n');
}
