import { pythonStatements } from './python-statements';
import { stoppableLines } from './stoppable-lines';
import type { Position, Program } from './tree';

/** The lines of a `.py` file at which a run can stop, each with the position of the statement that starts there. `program` holds its Kedi docstrings. */
export function pythonFileLines(text: string, program: Program): Map<number, Position> {
  const source = text.replaceAll('\r\n', '\n');
  const python = pythonStatements({ source, sourceLine: 1 }).map((position) => [position.line, position] as const);
  const statements = program.statements.flatMap((each) => (each.kind === 'procedure' ? each.body : []));
  return new Map([...python, ...stoppableLines({ ...program, statements })]);
}
