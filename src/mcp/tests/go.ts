/** `go test`, under Delve, which builds the package's tests itself. */
import { dirname } from 'node:path';
import { sourceOf } from './files';
import { type FoundTest, literalPattern, type Runner } from './runner';

const NAME = /^((?:Test|Example|Fuzz)\p{ID_Continue}*)(?:\/.+)?$/u;
const TAKES_T = /\bfunc\b.*\((\w+) \*testing\.T\)/;

export const go: Runner = {
  example: 'TestSum/empty_cart',
  extensions: /\.go$/,
  testFiles: /_test\.go$/,
  read(name) {
    const parent = NAME.exec(name)?.[1];
    return parent === undefined ? undefined : { word: `func ${parent}(` };
  },
  find: ({ name, files }) => Promise.resolve(files.flatMap((file) => testsIn(file, name.replaceAll(' ', '_')))),
};

/** The number of the first line with code of the function that opens at an index, by the indents that gofmt gives. */
function firstLine(lines: string[], at: number): number {
  const [, indent] = /^(\s*).*\{\s*(\/\/.*)?\r?$/.exec(lines[at] ?? '') ?? [];
  if (indent === undefined) return at + 1;
  const code = new RegExp(`^${indent}(\\}|(\\t| +)(?!const\\b|type\\b)[^\\s/)}])`);
  return lines.findIndex((line, index) => index > at && code.test(line)) + 1 || at + 1;
}

function testsIn(file: string, name: string): FoundTest[] {
  const parts = name.split('/');
  const lines = sourceOf(file).split('\n');
  const start = lines.findIndex((line) => line.startsWith(`func ${parts[0]}(`));
  if (start < 0) return [];
  // A subtest gets its name as it runs, so any function of the file that takes a T may turn out to be it.
  const subtests = lines.flatMap((text, at) => {
    const t = TAKES_T.exec(text)?.[1];
    return t && at !== start
      ? { path: file, line: firstLine(lines, at), condition: `${t}.common.name == ${JSON.stringify(name)}` }
      : [];
  });
  const pattern = parts.map((part) => `^${literalPattern(part)}$`).join('/');
  const folder = dirname(file);
  return [
    {
      name,
      runner: 'go test',
      file,
      launch: { type: 'go', mode: 'test', program: folder, cwd: folder, args: ['-test.v', '-test.run', pattern] },
      entry: { breakpoints: parts.length > 1 ? subtests : [{ path: file, line: firstLine(lines, start) }] },
    },
  ];
}
