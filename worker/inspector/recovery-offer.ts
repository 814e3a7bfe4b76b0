/** What an exception stop can retry or skip. */
import type * as tree from '../../grammar/tree';
import type { Failure } from '../interpreter/state';
import type { RecoveryOffer } from '../protocol/recovery';

export function offerFor(failure: Failure): RecoveryOffer {
  if (failure.kind === 'statement') return { what: 'statement', needs: neededBy(failure.statement) };
  const { kind, captures } = failure.record;
  return { what: 'call', needs: kind === 'claim' ? 'the answer, true or false' : answerWith(captures, kind === 'raw') };
}

/** The names that a prompt fills in. */
export function targetsOf(statement: tree.Statement): tree.Target[] {
  if (statement.kind === 'optimize') return targetsOf(statement.prompt);
  if (statement.kind === 'invoke') return [statement.target];
  return statement.kind === 'prompt' ? statement.text.segments.filter((each) => each.kind === 'target') : [];
}

function neededBy(statement: tree.Statement): string | undefined {
  if (statement.kind === 'init') return `the value of ${statement.target.name}, as an expression`;
  if (statement.kind === 'return') return 'the value to return, as an expression';
  const names = targetsOf(statement).map(({ name }) => name);
  return answerWith(names, statement.kind === 'invoke');
}

function answerWith(captures: string[], isRaw: boolean): string | undefined {
  if (captures.length === 0) return undefined;
  if (isRaw) return `the answer for ${captures.join()}`;
  return `the answer, as {${captures.map((name) => `"${name}": ...`).join(', ')}}`;
}
