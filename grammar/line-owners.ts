/** Which frame runs each line of a file. It reads Python's functions too, and a file that does not parse. */

export interface OwnedLine {
  /** Undefined for a line with no code. */
  language: 'kedi' | 'python' | undefined;
  /** The index of the header of the procedure, suite or Python function whose frame runs this line, or -1. */
  owner: number;
  isHeader: boolean;
}

export function lineOwners(lines: string[], isPython = false): OwnedLine[] {
  let mode: 'kedi' | 'python' | 'comment' = isPython ? 'python' : 'kedi';
  const headers: { index: number; width: number }[] = [];
  return lines.map((line, index) => {
    const code = line.trim();
    const language = mode !== 'comment' && /^[^#)]/.test(code) ? mode : undefined;
    if (mode !== 'python' && code === '###') mode = mode === 'kedi' ? 'comment' : 'kedi';
    else if (mode === 'python' && !isPython && code.startsWith('```')) mode = 'kedi';
    else if (mode === 'kedi' && /^[^#]*```$/.test(code)) mode = 'python';
    const width = line.slice(0, line.indexOf(code)).replaceAll('\t', '    ').length;
    while (language && width <= (headers.at(-1)?.width ?? -1)) headers.pop();
    const owner = headers.at(-1)?.index ?? -1;
    const isHeader = language !== undefined && (language === 'python' ? /^(?:async\s+)?def\s/ : /^@/).test(code);
    if (isHeader) headers.push({ index, width });
    return { language, owner, isHeader };
  });
}
