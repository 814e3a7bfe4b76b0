/** pytest and unittest, which are asked where a test is. */
import { basename, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { importsKedi } from '../../../grammar/python-outline';
import { choosePython } from '../../python/choice';
import { checked } from '../adapters/fields';
import { sourceOf } from './files';
import { commandFailure, type FoundTest, type Runner, type Search } from './runner';

const FINDER = join(import.meta.dirname, 'python', 'find_test.py');
const PYTHON_FILES = { extensions: /\.py$/, testFiles: /\/(test[^/]*|[^/]*_test)\.py$/ };

/** What find_test.py prints. */
interface Answer {
  tests: { name: string; path: string; line: number; cwd: string; args: string[] }[];
  importsKedi: boolean;
  hasFailed: boolean;
}

export const pytest: Runner = {
  ...PYTHON_FILES,
  example: 'test_cart.py::TestCart::test_sum',
  read(name) {
    const [, file, word] =
      /^(?:(.+?\.py)::)?(?:[\p{ID_Continue}]+::)*(\p{ID_Continue}+)(?:\[.*\])?$/su.exec(name) ?? [];
    return word === undefined ? undefined : { file, word };
  },
  find: (search) => ask('pytest', search.name.replace(/^.+?\.py::/, ''), search),
};

/** Its report has `test_sum (tests.test_cart.TestCart.test_sum)`. */
const dotted = (name: string): string => /^\S+ \((.+)\)$/.exec(name)?.[1] ?? name;

export const unittest: Runner = {
  ...PYTHON_FILES,
  example: 'test_cart.TestCart.test_sum',
  read(name) {
    const word = /^(?:\p{ID_Continue}+\.)*(\p{ID_Continue}+)\.\p{ID_Continue}+$/u.exec(dotted(name))?.[1];
    return word === undefined ? undefined : { word };
  },
  find(search) {
    const name = dotted(search.name);
    const module = name.split('.').at(-3);
    const files = search.files.filter((file) => module === undefined || basename(file, '.py') === module);
    return ask('unittest', name, { ...search, files });
  },
};

async function ask(runner: string, name: string, search: Search): Promise<FoundTest[]> {
  const { given, files, cwd, programEnv: env, secrets, signal } = search;
  const { python } = checked(z.object({ python: z.optional(z.string()) }), given, 'The launch');
  const { command } = await choosePython(
    { python, env, cwd, program: files[0] },
    { signal, mask: (text) => secrets.mask(text), step: () => undefined },
  );
  const { stdout, stderr } = await search.run([command, '-B', FINDER, runner, name, ...files]);
  const [written = '', json] = stdout.split(/^found tests (.*)/m);
  const answer = json === undefined ? undefined : (JSON.parse(json) as Answer);
  if (!answer || (answer.hasFailed && answer.tests.length === 0)) {
    throw commandFailure(`${runner} could not load the tests, in ${command}`, written + stderr, search);
  }
  return answer.tests.map(({ name: whole, path, line, ...launch }) => {
    const file = resolve(cwd, path);
    const type = given.type ?? (answer.importsKedi || importsKedi(sourceOf(file)) ? 'kedi' : 'debugpy');
    return {
      name: whole,
      runner: launch.args[0] ?? runner,
      file,
      launch: { type, python: command, cwd: launch.cwd, module: launch.args[0], args: launch.args.slice(1) },
      entry: { breakpoints: [{ path: file, line }] },
    };
  });
}
