/** The actions that change a stopped program. */
import { runInConsole } from '../../client/lines';
import { messageOf } from '../../failures';
import { required } from '../input';
import { maskDumps } from '../memory-dumps';
import { newOutput } from '../report';
import type { Call } from '../sessions';
import { indented } from '../text';
import { afterName, childLines, variableLine } from '../views';
import { containerOf, ONE_LINE_CHARS } from './values';

export async function setVariable(call: Call): Promise<string[]> {
  const { session, input } = call;
  const [name, value] = [required(input, 'name'), required(input, 'value')];
  const { client } = session.target;
  const isPath = /[.[]/.test(name) && input.ref === undefined && session.target.capabilities.supportsSetExpression;
  const parent = isPath ? 0 : await containerOf(call, name);
  const set = isPath
    ? await client.request('setExpression', { expression: name, value, frameId: (await session.frame(input)).id })
    : await client.request('setVariable', { variablesReference: parent, name, value });
  const row = { ...set, name, variablesReference: set.variablesReference ?? 0 };
  return [variableLine(session, isPath ? session.masking.result(name, row) : session.masking.row(row, parent))];
}

/** Code that is still running at the deadline is cancelled, since the program could not move until it ends. */
export async function execute({ session, input, timeoutMs, signal }: Call): Promise<string[]> {
  const code = required(input, 'code').replace(/^\s*!\s*/, '');
  if (session.plan.config.execute === false)
    throw new Error('This session runs no code, because "execute" is false in its launch.');
  const { id } = await session.frame(input);
  const deadline = AbortSignal.timeout(timeoutMs);
  const entry = session.isKedi ? `!${code}` : code;
  const result = await runInConsole(session.target.client, entry, id, AbortSignal.any([signal, deadline])).catch(
    async (error: unknown) => {
      const late = deadline.aborted ? [`It was still running after ${timeoutMs} ms; "timeoutMs" gives it longer.`] : [];
      const message = await maskDumps(session, messageOf(error));
      throw new Error([message, ...late, ...newOutput(session)].join('\n'), { cause: error });
    },
  );
  if (!result) return ['Done.', ...newOutput(session)];
  const row = session.masking.result(code, { ...result, value: await maskDumps(session, result.value) });
  const children = row.variablesReference > 0 ? await childLines(session, row.variablesReference, input) : [];
  return [`result${afterName(session, row, ONE_LINE_CHARS)}`, ...children.map(indented), ...newOutput(session)];
}
