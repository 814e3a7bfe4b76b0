/** What front ends need to know of a Python file without running it. The text may be half written. */

/** A string that is never closed ends with its line, or with triple quotes with the file. */
const STRING_OR_COMMENT = /#.*|("""|''')(?:\\[^]|[^\\])*?(?:\1|\\?$)|(["'])(?:\\[^]|[^\\\n])*?(?:\2|\\?$|(?=\n))/g;
const KEDI_IMPORT = /^[ \t]*(?:from[ \t]+kedi[. \t]|import[ \t]+(?:[^\n;]*,[ \t]*)?kedi\b)/m;
const DEFINITION = /^(class|def|async[ \t]+def)[ \t]+(\p{XID_Continue}+)[ \t]*(\([^)]*\bTestCase\b)?/u;

/** Every line keeps its number. */
const codeOf = (text: string): string =>
  text.replace(/^\uFEFF/, '').replace(STRING_OR_COMMENT, (found) => found.replace(/[^\n]+/g, ' '));

export const importsKedi = (text: string): boolean => text.includes('kedi') && KEDI_IMPORT.test(codeOf(text));

/** The functions that pytest collects by default. `name` is what follows the file in a node id, such as `TestCart::test_sum`. */
export function pytestTests(text: string): { name: string; line: number }[] {
  const tests: { name: string; line: number }[] = [];
  const open: { indent: number; name: string; holdsTests: boolean }[] = [];
  let brackets = 0;
  for (const [at, line] of codeOf(text).split('\n').entries()) {
    const indent = brackets > 0 ? -1 : line.search(/\S/);
    for (const [bracket] of line.matchAll(/[()[\]{}]/g))
      brackets = Math.max(0, brackets + ('([{'.includes(bracket) ? 1 : -1));
    if (indent < 0) continue;
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const [, keyword, name, testCase] = DEFINITION.exec(line.slice(indent)) ?? [];
    if (name === undefined) continue;
    const isClass = keyword === 'class';
    if (!isClass && name.startsWith('test') && open.every(({ holdsTests }) => holdsTests))
      tests.push({ name: [...open.map((outer) => outer.name), name].join('::'), line: at + 1 });
    open.push({ indent, name, holdsTests: isClass && (name.startsWith('Test') || testCase !== undefined) });
  }
  return tests;
}
