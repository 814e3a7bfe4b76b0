import type { Variable } from '../../client/protocol';
import { scopeNamed } from '../../client/variables';
import { type Line, quoted, styled } from '../line';
import { procedureOf } from '../places';
import type { Session } from '../session';
import { asTextLine } from '../../client/plain-text';
import { displayLines } from '../views/stop';
import { briefLine, openedLines, pageLines, treeLines } from '../views/values';
import { setCommand } from './changes';
import type { Command } from './command';

const EXPRESSIONS = 'It takes Python, such as len(rows) or rows[-1].title. Looking runs none of your code.';

async function valueAt(session: Session, expression: string): Promise<Variable> {
  if (!expression) throw new Error('Give a name or an expression, as in "print rows[0].title".');
  return { ...(await session.evaluate(expression)), evaluateName: expression };
}

export async function print(session: Session, expression: string): Promise<Line[]> {
  session.more = undefined;
  return openedLines(session, await valueAt(session, expression));
}

async function showScope(session: Session, wanted: string): Promise<Line[]> {
  const scopes = await session.target.scopes(session.frame);
  if (!wanted) return scopes.map(({ name }) => name);
  const scope = scopeNamed(scopes, wanted);
  session.more = undefined;
  const lines = await pageLines(session, scope, false);
  return lines.length > 0 ? lines : [`Nothing in ${scope.name}.`];
}

function more(session: Session): Promise<Line[]> {
  const { more: nextPage } = session;
  if (!nextPage) throw new Error('There is no more to show.');
  session.more = undefined;
  return nextPage();
}

async function display(session: Session, expression: string): Promise<Line[]> {
  if (expression && !session.displays.includes(expression)) session.displays.push(expression);
  return session.displays.length > 0
    ? displayLines(session, expression ? [expression] : session.displays)
    : ['No displays.'];
}

function undisplay(session: Session, expression: string): Line[] {
  if (expression && !session.displays.includes(expression)) throw new Error(`"${expression}" is not displayed.`);
  session.displays = expression ? session.displays.filter((each) => each !== expression) : [];
  return [];
}

async function exception({ target, liveStop }: Session): Promise<Line[]> {
  if (liveStop.reason !== 'exception') throw new Error('This stop is not at an error.');
  const { threadId } = liveStop;
  const { exceptionId, description, details } = await target.client.request('exceptionInfo', { threadId });
  const report = details?.stackTrace?.trimEnd();
  return [
    styled('red', description ? `${exceptionId}: ${description}` : exceptionId),
    ...(report ? quoted(report) : []),
  ];
}

async function args(session: Session): Promise<Line[]> {
  const procedure = await procedureOf(session.target, session.frame);
  if (!procedure) throw new Error('This frame is not that of a Kedi procedure. Type "locals" for its variables.');
  if (procedure.parameters.length === 0) return ['No arguments.'];
  return Promise.all(procedure.parameters.map(async ({ name }) => briefLine(session, await session.evaluate(name))));
}

export const valueCommands: Command[] = [
  {
    name: 'print',
    aliases: ['p'],
    parameters: 'EXPRESSION',
    summary: 'Show a value, such as total or rows[0].title',
    details: [EXPRESSIONS, 'An expression alone does the same, unless it is also a command.'],
    completes: 'value',
    repeats: 'line',
    run: print,
  },
  {
    name: 'pp',
    parameters: 'EXPRESSION',
    summary: 'Show a value with all its levels',
    completes: 'value',
    run: async (session, expression) => treeLines(session, await valueAt(session, expression)),
  },
  {
    name: 'whatis',
    parameters: 'EXPRESSION',
    summary: "Show a value's type",
    completes: 'value',
    run: async (session, expression) => [asTextLine((await valueAt(session, expression)).type ?? '')],
  },
  { name: 'more', aliases: ['m'], summary: 'Show the next page of a large value', run: more },
  { name: 'args', aliases: ['a'], summary: "Show this procedure's arguments", run: args },
  { name: 'locals', summary: 'Show the local variables', run: (session) => showScope(session, 'Locals') },
  {
    name: 'globals',
    aliases: ['vars'],
    summary: "Show the file's variables",
    run: (session) => showScope(session, 'Globals'),
  },
  {
    name: 'changes',
    summary: 'Show what changed since the last stop',
    run: (session) => showScope(session, 'Changes'),
  },
  { name: 'scope', parameters: '[NAME]', summary: 'Show a scope, or list them', completes: 'scope', run: showScope },
  {
    name: 'display',
    parameters: '[EXPRESSION]',
    summary: 'Show a value at every stop',
    details: [EXPRESSIONS],
    completes: 'value',
    run: (session, expression) => display(session, expression.replace(/^-a\s+/, '')),
  },
  {
    name: 'undisplay',
    parameters: '[EXPRESSION]',
    summary: 'Stop showing it, or all',
    completes: 'value',
    run: undisplay,
  },
  setCommand,
  { name: 'exception', aliases: ['error'], summary: 'Show the error of this stop, with its traceback', run: exception },
];
