/** The rules for the named parts of a program that an optimizer may replace: `> evolve:` and `> optimize:`. */
import { blocksOf } from '../stoppable-lines';
import type { Evolve, Optimize, Statement } from '../tree';
import type { Context } from './context';

const NOT_IN_A_GROUP = new Map<Statement['kind'], string>([
  ['return', 'a return'],
  ['procedure', 'a procedure'],
  ['type', 'a type'],
  ['directive', 'a directive that configures calls'],
  ['auto', "'> auto:'"],
  ['evolve', 'another group'],
  ['optimize', 'another group'],
]);

export function checkGroupBody(context: Context, body: Statement[]): void {
  for (const statement of body) {
    const what = NOT_IN_A_GROUP.get(statement.kind);
    if (what) context.refuse(statement, `An '> evolve:' group cannot hold ${what}.`, 'Move it out of the group.');
    else checkGroupBody(context, blocksOf(statement).flat());
  }
}

/** For the body of one procedure, or the top level. Two spans may share a name, and with it their stored text. */
export function checkGroupNames(context: Context, body: Statement[]): void {
  const groups: (Evolve | Optimize)[] = [];
  const visit = (statement: Statement): void => {
    if (statement.kind === 'evolve' || statement.kind === 'optimize') groups.push(statement);
    else for (const block of blocksOf(statement)) block.forEach(visit);
  };
  body.forEach(visit);
  if (groups.length < 2) return;
  const evolving = new Set(groups.filter(({ kind }) => kind === 'evolve').map(({ name }) => name));
  context.distinct(
    groups.filter(({ name }) => evolving.has(name)),
    'group name',
  );
}
