/** Lists the procedures and test cases that a file defines. */
import { innerStatements } from './stoppable-lines';
import type { EvalSuite, Fragment, Procedure, Program, Statement } from './tree';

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

export interface TestCase {
  /** `procedure::case`, as launches and reports write it. */
  name: string;
  /** Of its `> case:` header. */
  line: number;
  body: Fragment;
}

/** `procedure::metric`, as launches and reports write it. */
export const metricName = ({ name, metric }: EvalSuite): string => `${name}::${metric?.name ?? ''}`;

/** The cases of all of a file's `@test` suites, in source order. */
export function testCases({ suites }: Program): TestCase[] {
  return suites.flatMap((suite) =>
    suite.kind === 'test'
      ? suite.cases.map(({ name, line, body }) => ({ name: `${suite.name}::${name}`, line, body }))
      : [],
  );
}
