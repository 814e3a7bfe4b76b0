/** Says why a line cannot be a statement where it stands, and finds the statements that can never run. */
import type { Line } from '../outline';
import type { Statement } from '../tree';
import type { Context, Siblings } from './context';
import { memberOwners } from './profiles';
import { takeRows } from './text';

const topLevel = 'at the top level of a file';
const homes = new Map<string | undefined, string>([
  ['else', "directly after the block of an '> if:'"],
  ['map', "once, directly after the block of a '> loop [item]:'"],
  ['process', "directly after an '> await' in a '> task_group:'"],
  ['tool', 'once in a procedure, before everything but its docstring'],
  ['auto', 'in a procedure'],
  ['optimize', 'in a procedure'],
  ['case', "in a '@test:' suite"],
  ['data', "in an '@eval:' suite"],
  ['test_data', "in an '@eval:' suite"],
  ['metric', "in an '@eval:' suite"],
]);
const followers = new Set<string | undefined>(['else', 'map', 'process']);

export function refuseStatement(context: Context, line: Line, siblings: Siblings): undefined {
  const { form, word } = line;
  const excused = siblings.followsBroken;
  if (form.kind === 'row' || form.kind === 'broken') {
    // One error covers a whole paragraph.
    takeRows(siblings);
    const hint = "Start a prompt with '>>', output with '> show:', a return with '=' or a comment with '#'.";
    return excused ? undefined : context.misplaced(line, 'Text cannot stand alone outside a prompt.', hint);
  }
  if (excused && followers.has(word)) return undefined;
  const owners = memberOwners.get(word);
  const home = homes.get(word) ?? (owners ? `in a ${owners.join(' or a ')}` : topLevel);
  return context.refuse(line, `${word ? `'> ${word}:'` : 'A suite'} cannot stand here.`, `It belongs ${home}.`);
}

export function checkReachable(context: Context, statements: Statement[]): void {
  const exit = statements.findIndex(alwaysReturns);
  const unreachable = exit < 0 ? undefined : statements[exit + 1];
  if (!unreachable) return;
  const { kind, line } = statements[exit] as Statement;
  const reason =
    kind === 'if' ? `both branches of the '> if:' on line ${line} return` : `the '=' on line ${line} returns`;
  context.refuse(
    unreachable,
    `Unreachable code: ${reason} first.`,
    "Move or remove this statement. To write output and go on, use '> show:' in place of '='.",
  );
}

function alwaysReturns(statement: Statement): boolean {
  if (statement.kind !== 'if') return statement.kind === 'return';
  return (
    statement.otherwise !== undefined && statement.body.some(alwaysReturns) && statement.otherwise.some(alwaysReturns)
  );
}
