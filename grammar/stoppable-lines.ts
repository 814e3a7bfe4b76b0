import { pythonStatements } from './python-statements';
import type { Position, Program, Python, Statement } from './tree';

/** The lines at which a run can stop, each with the position of the statement that starts there. */
export function stoppableLines(program: Program): Map<number, Position> {
  const lines = new Map<number, Position>();
  const visit = (statement: Statement): void => {
    lines.set(statement.line, { line: statement.line, column: statement.column });
    const fence = fenceOf(statement);
    if (fence) for (const position of pythonStatements(fence)) lines.set(position.line, position);
    innerStatements(statement).forEach(visit);
  };
  if (program.prelude) visit(program.prelude);
  program.statements.forEach(visit);
  program.suites.flatMap(suiteBodies).forEach(visit);
  return lines;
}

function fenceOf(statement: Statement): Python | undefined {
  const part = statement.kind === 'fragment' ? statement.python : 'value' in statement ? statement.value : undefined;
  return typeof part === 'object' && 'form' in part && part.form === 'fence' ? part : undefined;
}

function suiteBodies(suite: Program['suites'][number]): Statement[] {
  const entries = suite.kind === 'test' ? suite.cases : [...suite.datasets, ...(suite.metric ? [suite.metric] : [])];
  return entries.map(({ body }) => body);
}

export function innerStatements(statement: Statement): Statement[] {
  if (statement.kind === 'procedure') return statement.body;
  return statement.kind === 'optimize' ? [statement.prompt] : blocksOf(statement).flat();
}

/** The blocks that the statement itself runs. */
export function blocksOf(statement: Statement): Statement[][] {
  switch (statement.kind) {
    case 'if':
      return [statement.body, statement.otherwise ?? []];
    case 'while':
    case 'evolve':
      return [statement.body];
    case 'for':
      return [statement.body, statement.map?.body ?? []];
    case 'taskGroup':
      return statement.arms.map((arm) => [arm.await, ...(arm.process ?? [])]);
    default:
      return [];
  }
}
