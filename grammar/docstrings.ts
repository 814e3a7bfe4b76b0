/** The Kedi in a Python file: each docstring that opens with a line `kedi` is the body of a procedure. */
import { type Definition, isSameDocstring } from './python-definition';
import { dedent, trimBlanks } from './lexer/blanks';
import { parseBody } from './parse';
import type { Diagnostic, Position, Procedure, Program } from './tree';

interface Docstring extends Definition {
  /** For each line of `docstring`, the line of the file. Escapes make them differ. */
  lines: number[];
}

const OPENING = /(?:"""|''')(?:\s|\\\r?\n)*kedi\s/;
const HEADER = /^\s*kedi[ \t]*\n/;
/** A comment, a string or the start of a function, so that none of them is found within another. */
const PARTS =
  /#.*|\b(?:def[ \t]+(?<name>[^\s(:[]+))|(?<raw>\b[rR])?(?<quotes>"""|''')(?<content>(?:[^\\]|\\[^])*?)\k<quotes>|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'/g;
const ESCAPE_OR_BREAK = /\n|\\(?:[0-7]{1,3}|x\w{2}|u\w{4}|U\w{8}|[^])/g;
const ESCAPES = new Map(
  Object.entries({ '\n': '', '\\': '\\', "'": "'", '"': '"', a: '\x07', b: '\b', f: '\f', n: '\n', t: '\t', v: '\v' }),
);

/** Each procedure is named after its function and keeps the whole docstring. One with an error is left out. */
export function programOfPython(text: string): Program {
  const programs = docstringsIn(text)
    .map(parseDocstring)
    .flatMap(({ program, diagnostics }) => (diagnostics.length === 0 ? program : []));
  return {
    statements: programs.flatMap(({ statements }) => statements),
    exports: [],
    suites: [],
    usesPython: true,
    variableNames: [...new Set(programs.flatMap(({ variableNames }) => variableNames))],
  };
}

/** A program of that one procedure. A docstring that does not stand in `fileText` lies wholly on the function's line. */
export function parseDefinition(fileText: string, given: Definition): { program: Program; diagnostics: Diagnostic[] } {
  const written = docstringsIn(fileText).find(({ name, line }) => name === given.name && line >= given.line);
  const isWritten = written?.lines.length === given.docstring.split('\n').length;
  // Newer Pythons take the margin off a docstring, which would move the columns.
  if (isWritten && isSameDocstring(written.docstring, given.docstring)) return parseDocstring(written);
  return parseDocstring(isWritten ? { ...written, docstring: given.docstring } : { ...given, lines: [] });
}

function docstringsIn(fileText: string): Docstring[] {
  if (!OPENING.test(fileText)) return [];
  const text = fileText.replace(/\r\n?/g, '\n');
  const found: Docstring[] = [];
  let [line, counted] = [1, 0];
  let name: string | undefined;
  for (const { groups = {}, index } of text.matchAll(PARTS)) {
    const { raw, content } = groups as Partial<Record<string, string>>;
    name = groups.name ?? name;
    if (name === undefined || content === undefined) continue;
    for (; counted < index; counted++) if (text[counted] === '\n') line++;
    const docstring = { name, line, ...decode(content, line, raw !== undefined) };
    if (HEADER.test(docstring.docstring)) found.push(docstring);
    name = undefined;
  }
  return found;
}

function decode(content: string, first: number, isRaw: boolean): Pick<Docstring, 'docstring' | 'lines'> {
  let line = first;
  const lines = [line];
  const docstring = content.replace(isRaw ? /\n/g : ESCAPE_OR_BREAK, (written) => {
    if (written.endsWith('\n')) line++;
    const meant = written === '\n' ? written : meaningOf(written);
    if (meant === '\n') lines.push(line);
    return meant;
  });
  return { docstring, lines };
}

/** Python leaves an escape that it does not know as it stands. */
function meaningOf(escape: string): string {
  const code = /^\\\d/.test(escape) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
  return ESCAPES.get(escape.slice(1)) ?? (code <= 0x10ffff ? String.fromCodePoint(code) : escape);
}

function parseDocstring({ name, line, docstring, lines }: Docstring): { program: Program; diagnostics: Diagnostic[] } {
  const header = HEADER.exec(docstring)?.[0] ?? '';
  const skipped = header.split('\n').length - 1;
  const indented = docstring.slice(header.length).split('\n');
  const body = dedent(indented);
  const parsed = parseBody(body.join('\n'));
  const lineOf = (inBody: number): number => lines[skipped + inBody - 1] ?? lines.at(-1) ?? line;
  const place = <Node extends Position & { sourceLine?: number }>(node: Node): Node => ({
    ...node,
    line: lineOf(node.line),
    column: Math.max(1, node.column + (indented[node.line - 1]?.length ?? 0) - (body[node.line - 1]?.length ?? 0)),
    ...(node.sourceLine && { sourceLine: lineOf(node.sourceLine) }),
  });
  const program = JSON.parse(JSON.stringify(parsed.program), (_, part: Position | null) =>
    typeof part === 'object' && part && 'line' in part ? place(part) : part,
  ) as Program;

  const diagnostics = parsed.diagnostics.map(place);
  const at = { line, column: 1 + Math.max(0, indented.find(trimBlanks)?.search(/\S/) ?? 0) };
  if (diagnostics.length === 0 && program.statements.length === 0)
    diagnostics.push({ ...at, message: 'This docstring has no statement.', hint: "Write them below the line 'kedi'." });
  const procedure: Procedure = { kind: 'procedure', name, ...at, parameters: [], docstring, body: program.statements };
  return { program: { ...program, statements: [procedure] }, diagnostics };
}
