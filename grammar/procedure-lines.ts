import { innerStatements } from './stoppable-lines';
import type { Procedure, Program, Statement } from './tree';

/** Every procedure of a file, nested ones included, each before those inside it. */
export function proceduresOf(program: Program): Procedure[] {
  const found: Procedure[] = [];
  const visit = (statement: Statement): void => {
    if (statement.kind === 'procedure') found.push(statement);
    innerStatements(statement).forEach(visit);
  };
  program.statements.forEach(visit);
  return found;
}

/** The procedures in whose bodies a statement starts on this line, innermost first. */
export function proceduresAround(program: Program, line: number): Procedure[] {
  const holds = (statement: Statement): boolean =>
    innerStatements(statement).some((inner) => inner.line === line || holds(inner));
  return proceduresOf(program).filter(holds).reverse();
}
