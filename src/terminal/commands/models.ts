import type { CallDetails } from '../../../worker/protocol/call-feed';
import { foundText } from '../../client/call-words';
import { callWithId } from '../../client/model-calls';
import { dim, type Line, styled, table } from '../line';
import type { Session } from '../session';
import { callLines, callTable, section } from '../views/calls';
import { type Command, readNumber } from './command';
import { diffCommand } from './diff';

const TABLE_ROWS = 40;
const NO_CALLS = 'The program has made no model call so far.';

async function filter(session: Session, argument: string): Promise<Line[]> {
  const offered = session.target.filters;
  const [, name = '', state, condition] = /^(\S+)(?:\s+(on|off))?(?:\s+if\s+(.+))?$/s.exec(argument) ?? [];
  if (argument) {
    const names = offered.map((each) => each.filter);
    if (!names.includes(name)) throw new Error(`Give one of ${names.join(', ')}, then "on", "off" or "if CONDITION".`);
    const filters = new Map(session.filters).set(name, condition);
    if (state === 'off') filters.delete(name);
    await session.setFilters(filters);
  }
  const rows = offered
    .filter((each) => !argument || each.filter === name)
    .map(({ filter: id, label }) => {
      const condition = session.filters.get(id);
      return [
        id,
        session.filters.has(id) ? styled('green', 'on') : 'off',
        condition ? `${label}, if ${condition}` : label,
      ];
    });
  return table(rows);
}

async function requireCall({ target }: Session, id: number): Promise<CallDetails> {
  const call = await callWithId(target.client, id);
  if (!call) throw new Error(`There is no call ${id}. Type "calls" for the list.`);
  return call;
}

/** The latest page of these calls. `more` then gives the one before. */
async function tablePage(session: Session, ids: number[]): Promise<Line[]> {
  const earlier = ids.slice(0, -TABLE_ROWS);
  const { calls } = await session.target.client.request('kediModelCalls', { ids: ids.slice(-TABLE_ROWS) });
  const lines = callTable(calls, session.screen.columns);
  if (earlier.length === 0) return lines;
  session.more = () => tablePage(session, earlier);
  return [...lines, dim(`... ${earlier.length} earlier. Type "more".`)];
}

async function calls(session: Session, query: string): Promise<Line[]> {
  if (/^#?\d+$/.test(query)) return callLines(await requireCall(session, readNumber(query, 'the number of a call')));
  const found = await session.target.client.request('kediFindCalls', { query });
  session.more = undefined;
  if (found.total === 0) return [NO_CALLS];
  return [...(query ? [foundText(found)] : []), ...(found.ids.length > 0 ? await tablePage(session, found.ids) : [])];
}

/** The call whose error this lane is stopped at, or the last to fail in a run that has failed. */
async function failedCall({ target, stop }: Session, all: CallDetails[]): Promise<number | undefined> {
  if (target.hasEnded) {
    const wasMade = ({ state, startedMs }: CallDetails): boolean => state === 'failed' && startedMs !== undefined;
    return target.exitCode ? all.findLast(wasMade)?.id : undefined;
  }
  if (stop?.reason !== 'exception') return undefined;
  return (await target.client.request('exceptionInfo', { threadId: stop.threadId })).kediCall;
}

/** Of the call at which this lane stands or has failed, or else of the latest that has such a text. */
async function show(session: Session, part: 'prompt' | 'answer'): Promise<Line[]> {
  const { calls: all } = await session.target.client.request('kediModelCalls');
  const hasText = ({ state, startedMs }: CallDetails): boolean =>
    part === 'prompt' ? startedMs !== undefined : state === 'done';
  const id = session.stop?.kediCall ?? (await failedCall(session, all)) ?? (all.findLast(hasText) ?? all.at(-1))?.id;
  if (id === undefined) return [NO_CALLS];
  const call = await requireCall(session, id);
  const text = part === 'prompt' ? call.prompt : (call.answer ?? call.attempts?.at(-1)?.answer);
  if (!text) return [call.dropped ?? `Call ${id} has no ${part}${call.state === 'failed' ? '' : ' yet'}.`];
  if (part === 'answer') return section(`Answer of call ${id}`, text);
  return [...section('System', call.system), ...section(`Prompt of call ${id}`, text)];
}

/** The adapter's console line confirms it. */
async function change(session: Session, part: 'prompt' | 'answer', value: string): Promise<Line[]> {
  const { target, liveStop } = session;
  const boundary = liveStop.kediCall === undefined ? undefined : liveStop.kediBoundary;
  const [top] = liveStop.frames;
  const scope = top && (await target.scopes(top)).find(({ name }) => name === boundary);
  if (!scope || (part === 'prompt' && boundary !== 'model_input')) {
    const where =
      part === 'prompt' ? '"filter model_input"' : '"filter model_input", "model_rejected" or "model_result"';
    throw new Error(`The ${part} can be changed only at a stop of ${where}. "calls N" shows any call.`);
  }
  const name = part === 'prompt' ? 'rendered_input' : boundary === 'model_result' ? 'result' : 'answer';
  await target.client.request('setVariable', { variablesReference: scope.variablesReference, name, value });
  return [];
}

function showingOrChanging(part: 'prompt' | 'answer'): Pick<Command, 'name' | 'parameters' | 'summary' | 'run'> {
  return {
    name: part,
    parameters: '[TEXT]',
    summary: `Show the ${part} in full, or change it`,
    run: (session, text) => (text ? change(session, part, text) : show(session, part)),
  };
}

export const modelCommands: Command[] = [
  {
    name: 'filter',
    aliases: ['filters', 'catch'],
    parameters: '[NAME [on|off] [if CONDITION]]',
    summary: 'Stop at errors, prompts, answers or tool calls',
    details: ['Without a name it lists the filters.', '  filter model_input if "refund" in rendered_input'],
    completes: 'filter',
    run: filter,
  },
  {
    ...showingOrChanging('prompt'),
    details: [
      'It can be changed at a model_input stop. Quote the text to use escapes.',
      '  prompt "One line\\nAnother"',
    ],
  },
  {
    ...showingOrChanging('answer'),
    details: [
      "At a model_input stop, TEXT answers in the model's place. At model_rejected and model_result it replaces the answer.",
      'A template takes a JSON object of its captures.',
      '  answer {"symbol": "Au"}',
    ],
  },
  {
    name: 'calls',
    aliases: ['call'],
    parameters: '[N | QUERY]',
    summary: 'List or search the model calls, or show one',
    details: [
      'A call must fit every term: a state such as failed, rejected or replayed; line:N, file:, model: or tool:NAME;',
      'and words, "phrases" or /regular expressions/ to find in its texts.',
      '  calls failed line:12 /refund|return/',
    ],
    repeats: 'line',
    run: calls,
  },
  diffCommand,
];
