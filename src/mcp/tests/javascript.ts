/** `node --test`, vitest and jest, under js-debug. */
import { dirname, join } from 'node:path';
import { messageOf } from '../../failures';
import { above, sourceOf } from './files';
import type { DeclaredTest, Title } from './javascript-outline';
import { type FoundTest, literalPattern, type Runner, type Search } from './runner';

/** vitest's report joins titles with `>` and jest's with `›`. Their filters, and Node's, join them with a space. */
const SEPARATOR = / [>›] /g;
const IN_FILE = /^(.+?\.[cm]?[jt]sx?) [>›] (.+)$/s;
const NO_TIMEOUT = String(2 ** 31 - 1);

interface Chosen {
  file: string;
  titles: Title[];
  /** As given, with spaces between its titles. */
  name: string;
  /** A regular expression for the end of the titles, joined with spaces. */
  pattern: string;
}

interface Tool {
  runner: string;
  /** What a test file imports, and else what a package.json depends on. */
  module: string;
  launch(test: Chosen): FoundTest['launch'];
}

const TOOLS: Tool[] = [
  {
    runner: 'vitest',
    module: 'vitest',
    launch: ({ file, pattern }) => ({
      program: installed(file, 'vitest', 'vitest.mjs'),
      args: ['run', file, '-t', pattern, '--no-file-parallelism', '--testTimeout=0', '--coverage.enabled=false'],
    }),
  },
  {
    runner: 'jest',
    module: '@jest/globals',
    launch: ({ file, pattern }) => ({
      program: installed(file, 'jest', 'bin/jest.js'),
      args: ['--runTestsByPath', file, '-t', pattern, '--runInBand', `--testTimeout=${NO_TIMEOUT}`, '--coverage=false'],
    }),
  },
  {
    runner: 'node --test',
    module: 'node:test',
    // It is what `node --test` starts for each file. A subtest is reached only through the tests around it.
    launch: ({ file, titles, name }) => ({
      program: file,
      runtimeArgs: titles.flatMap(({ pattern, isSuite }, at) => {
        const own = at === titles.length - 1 ? new RegExp(`(?:^| )(${pattern})$`).exec(name)?.[1] : undefined;
        return isSuite ? [] : `--test-name-pattern=^${own === undefined ? pattern : literalPattern(own)}$`;
      }),
      args: [],
    }),
  },
];

export const javascript: Runner = {
  example: 'cart.test.js > cart > sums prices',
  extensions: /\.[cm]?[jt]sx?$/,
  testFiles: /([/._-](test|spec)|\/test-[^/]*|\/(tests?|__tests__)\/.*)\.[cm]?[jt]sx?$/,
  read: (name) => ({ file: IN_FILE.exec(name)?.[1] }),
  find,
};

async function find({ name, files, cwd, given: launch }: Search): Promise<FoundTest[]> {
  const { declaredTests } = await import('./javascript-outline');
  const given = IN_FILE.exec(name)?.[2] ?? name;
  const unread: string[] = [];
  const declared = files.flatMap((file) => {
    try {
      return declaredTests(sourceOf(file), file).map((test) => ({ file, ...test }));
    } catch (error) {
      if (files.length === 1 || sourceOf(file).includes(given.split(SEPARATOR).at(-1) ?? given))
        unread.push(`${file} cannot be read: ${messageOf(error)}`);
      return [];
    }
  });
  // A title may hold a separator itself.
  const spellings = new Set([given, given.replace(SEPARATOR, ' ')]);
  const matches = declared.flatMap((test) => {
    const spelling = [...spellings].find((each) => isNamed(test, each));
    return spelling === undefined ? [] : { ...test, spelling, isExact: isWrittenOut(test, spelling) };
  });
  if (matches.length === 0 && unread.length > 0) throw new Error(unread.join('\n'));
  // vitest would colour its report even on a pipe.
  const env = { NO_COLOR: '1', ...(launch.env as object | undefined) };
  const exact = matches.filter((each) => each.isExact);
  return (exact.length > 0 ? exact : matches).map(({ file, titles, line, column, spelling }) => {
    const tool = toolFor(file);
    const whole = titles.map((each) => each.pattern).join(' ');
    const pattern = `^(?=(.* )?${whole}$)(.* )?${literalPattern(spelling)}$`;
    const folder = dirname(above(file, 'package.json')[0] ?? join(cwd, 'package.json'));
    return {
      name: titles.map(({ text }) => text).join(' > '),
      runner: tool.runner,
      file,
      launch: { type: 'node', cwd: folder, env, ...tool.launch({ file, titles, name: spelling, pattern }) },
      entry: { breakpoints: [{ path: file, line, column }] },
    };
  });
}

/** The outer titles may be left out. A title that is all computed would match any name, so it needs its suite's. */
function isNamed({ titles }: DeclaredTest, name: string): boolean {
  return titles.some((_, from) => {
    const pattern = titles
      .slice(from)
      .map((each) => each.pattern)
      .join(' ');
    return /[^.* ]/.test(pattern) && new RegExp(`^${pattern}$`, 's').test(name);
  });
}

const isWrittenOut = ({ titles }: DeclaredTest, name: string): boolean =>
  ` ${titles.map(({ text }) => text).join(' ')}`.endsWith(` ${name}`);

function toolFor(file: string): Tool {
  const mentions = (text: string, name: string): boolean => new RegExp(`["']${name}["']`).test(text);
  const [tool] = [
    ...TOOLS.filter(({ module }) => mentions(sourceOf(file), module)),
    ...above(file, 'package.json').flatMap((path) => TOOLS.filter(({ runner }) => mentions(sourceOf(path), runner))),
  ];
  if (tool) return tool;
  throw new Error(`${file} does not import node:test, and no package.json above it names vitest or jest.`);
}

function installed(file: string, name: string, script: string): string {
  const [path] = above(file, join('node_modules', name, script));
  if (path) return path;
  throw new Error(`${name} is not installed for ${file}. Run: npm install`);
}
