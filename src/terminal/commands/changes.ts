/** The commands that change a stop. The adapter's console lines confirm what was set. */
import { runInConsole } from '../../client/lines';
import { scopeHolding } from '../../client/variables';
import type { Line } from '../line';
import type { Session } from '../session';
import { openedLines } from '../views/values';
import type { Command } from './command';

/** A name with any fields and subscripts after it, then `=` and the value. */
export const ASSIGNMENT =
  /^([\p{L}_][\p{L}\p{N}_.]*(?:\[(?:"[^"]*"|'[^']*'|[^"'=])*\][\p{L}\p{N}_.]*)?)\s*=(?!=)\s*(.*)$/su;

export async function set({ target, frame }: Session, argument: string): Promise<Line[]> {
  const [, expression = '', value] = ASSIGNMENT.exec(argument) ?? [];
  if (!value) throw new Error('Give a variable and a value, as in: set rows[0].title = "Fog"');
  await target.client.request('setExpression', { expression, value, frameId: frame.id });
  return [];
}

export async function runLine(session: Session, line: string): Promise<Line[]> {
  const { target, frame } = session;
  session.more = undefined;
  const { signal } = (session.runningLine = new AbortController());
  try {
    const result = await runInConsole(target.client, `!${line}`, frame.id, signal);
    return result ? await openedLines(session, { ...result, name: line }) : [];
  } finally {
    session.runningLine = undefined;
  }
}

/** Whether a line starts with a name that Python cannot reach: that of a model call, or any in the past or after the run. */
export async function isBeyondPython({ target, frame, stop }: Session, line: string): Promise<boolean> {
  if (line.startsWith('$')) return true;
  if (target.hasEnded || stop?.kediPast) return /^[\p{L}\p{N}_.[\]"']+$/u.test(line);
  const scope = await scopeHolding(target.client, await target.scopes(frame), /^\w*/.exec(line)?.[0] ?? '');
  return /^(?:model_|tool_call)/.test(scope?.name ?? '');
}

export const setCommand: Command = {
  name: 'set',
  parameters: 'TARGET = EXPRESSION',
  summary: 'Change a variable, or a field or item of one',
  details: ['Text needs its quotes, and no code runs. The word "set" may be left out.'],
  completes: 'value',
  run: set,
};
