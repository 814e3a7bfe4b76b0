import { pythonStatements } from './python-statements';
import type { Position } from './tree';

/** The lines of a `.py` file at which a run can stop, each with the position of the statement that starts there. */
export function pythonFileLines(text: string): Map<number, Position> {
  const source = text.replaceAll('\r\n', '\n');
  return new Map(pythonStatements({ source, sourceLine: 1 }).map((position) => [position.line, position]));
}
