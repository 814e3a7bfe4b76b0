/** Finds where source lines name a value. Most words of a Kedi file are prose, which must show none. */
import { lineOwners, type OwnedLine } from '../../../../grammar/line-owners';

export interface Reference {
  /** A watch path, as the source spells it. */
  path: string;
  /** From 0. */
  column: number;
}

export interface ScannedLine extends OwnedLine {
  references: Reference[];
}

const NAME = String.raw`[\p{ID_Start}_]\p{ID_Continue}*`;
const STEP = String.raw`\.${NAME}|\[(?:\d+|"[^"\\]*"|'[^'\\]*')\]`;
const STRING = String.raw`[rbfuRBFU]{0,2}(?:"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)`;
/** What it matches outside `path` is skipped: strings, comments, numbers, and the fields of what is no path. */
const PYTHON = new RegExp(String.raw`${STRING}|#.*|[.\d]\p{ID_Continue}*|(?<path>${NAME}(?:${STEP})*)`, 'gu');
const KEDI = /\\.|#.*|`(?<python>(?:\\.|[^`\\])*)`?|[<[]\s*(?<name>[A-Za-z_]\w*)\s*(?:[>\]]|:[^\]`]*)/dg;
const PARAMETER = /[(,]\s*(?<name>[A-Za-z_]\w*)(?=\s*[:,)=])/dg;
const KEYWORDS = new Set(
  'False None True and as assert def elif else for from if import in is lambda not or return while with'.split(' '),
);

export function scanLines(lines: string[]): ScannedLine[] {
  return lineOwners(lines).map((owned, index) => {
    const { language, isHeader } = owned;
    const line = language ? (lines[index] as string) : '';
    const references = language === 'python' ? inPython(line, 0) : inKedi(line, isHeader ? PARAMETER : KEDI);
    return { ...owned, references };
  });
}

function inKedi(line: string, pattern: RegExp): Reference[] {
  return [...line.matchAll(pattern)].flatMap(({ groups, indices }) => {
    const [column = 0] = indices?.groups?.python ?? indices?.groups?.name ?? [];
    if (groups?.python) return inPython(groups.python, column);
    return groups?.name ? [{ path: groups.name, column }] : [];
  });
}

function inPython(code: string, offset: number): Reference[] {
  return [...code.matchAll(PYTHON)].flatMap(({ groups, index }) => {
    const whole = groups?.path ?? '';
    // Of `order.total()`, only `order` is a value.
    const path = code[index + whole.length] === '(' ? whole.slice(0, Math.max(0, whole.lastIndexOf('.'))) : whole;
    return path && !KEYWORDS.has(path) ? [{ path, column: offset + index }] : [];
  });
}

/** The path under this column, as far as the step that the column is in. */
export function referenceAt({ references }: ScannedLine, at: number): Reference | undefined {
  const found = references.find(({ path, column }) => column <= at && at <= column + path.length);
  if (!found) return undefined;
  const next = [...found.path.matchAll(new RegExp(STEP, 'gu'))].find(({ index }) => found.column + index > at);
  return { ...found, path: found.path.slice(0, next?.index) };
}

/** What the frame that is stopped on this line has passed. The same name in another procedure is another variable. */
export function referencesInFrame(lines: ScannedLine[], stopped: number): (Reference & { line: number })[] {
  const frame = lines[stopped]?.owner;
  return lines.slice(0, stopped + 1).flatMap(({ references, owner, isHeader }, line) => {
    if ((isHeader ? line : owner) !== frame) return [];
    return [...new Map(references.map((reference) => [reference.path, { ...reference, line }])).values()];
  });
}
