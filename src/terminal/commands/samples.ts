/** The commands about money: asking a call again, taking one of those answers, and the totals. */
import type { SampleArguments } from '../../../worker/protocol/samples';
import { placeOf } from '../../client/places';
import { asTextLine } from '../../client/plain-text';
import { costCells, groupFacts, requestSamples, samplesHeading } from '../../client/samples';
import { bold, dim, indented, type Line, quoted, styled, table } from '../line';
import { placeText } from '../places';
import type { Session } from '../session';
import { type Command, readNumber } from './command';

/** An option's value is quoted, or reaches to the next option. */
const OPTION = /^--(call|model|effort|prompt|instructions)(?:=|\s+)("(?:[^"\\]|\\.)*"|(?!--).+?)(?:\s+(?=--[a-z])|$)/s;
const USAGE = 'Give a count, then any of --call N, --model ID, --effort LEVEL, --prompt TEXT and --instructions TEXT.';

function readOptions(argument: string): Partial<SampleArguments> {
  const [counting = '', count] = /^(\d{1,9})(?:\s+|$)/.exec(argument) ?? [];
  const options: Record<string, string> = {};
  for (let rest = argument.slice(counting.length); rest;) {
    const [whole, name = '', value = ''] = OPTION.exec(rest) ?? [];
    if (!whole) throw new Error(USAGE);
    options[name] = unquoted(value);
    rest = rest.slice(whole.length);
  }
  const { call, ...variation } = options;
  const id = call === undefined ? undefined : readNumber(call, 'the number of a call after --call');
  return { ...variation, id, count: count === undefined ? undefined : Number(count) };
}

function unquoted(text: string): string {
  if (!/^"(?:[^"\\]|\\.)*"$/s.test(text)) return text;
  try {
    return JSON.parse(text) as string;
  } catch {
    throw new Error('Quoted text takes the escapes of JSON, such as \\n and \\\\.');
  }
}

/** The call at which this lane stands or has failed, or else the latest that has started. */
async function callInView({ target: { client }, stop }: Session): Promise<number> {
  const failure =
    stop?.reason === 'exception' ? await client.request('exceptionInfo', { threadId: stop.threadId }) : undefined;
  const id =
    stop?.kediCall ??
    failure?.kediCall ??
    (await client.request('kediModelCalls')).calls.findLast(({ startedMs }) => startedMs !== undefined)?.id;
  if (id === undefined) throw new Error('The program has made no model call so far.');
  return id;
}

async function sample(session: Session, argument: string): Promise<Line[]> {
  const { client } = session.target;
  const options = readOptions(argument);
  const args = { ...options, id: options.id ?? (await callInView(session)) };
  session.screen.say([asTextLine((await client.request('kediSample', { ...args, dryRun: true })).notice)]);
  const { signal } = (session.runningLine = new AbortController());
  const body = await requestSamples(client, args, signal).finally(() => (session.runningLine = undefined));
  const canTake = session.stop?.kediCall === body.id && body.groups.some(({ outcome }) => outcome === 'valid');
  return [
    [bold(asTextLine(samplesHeading(body))), `: ${asTextLine(body.summary)}`],
    ...body.groups.flatMap((group, at) => [
      [bold(`${at + 1}.`), ` ${groupFacts(group)}`],
      ...(group.answer ? quoted(group.answer) : []),
      ...(group.problems ?? []).map((problem) => indented(styled('red', asTextLine(problem)))),
    ]),
    ...(canTake ? [dim('"take N" makes one the answer of this call.')] : []),
  ];
}

/** The adapter's console line confirms it. */
async function take(session: Session, argument: string): Promise<Line[]> {
  const group = readNumber(argument, 'the number of an answer that "sample" listed') - 1;
  const id = session.liveStop.kediCall;
  if (id === undefined)
    throw new Error('A sample can be taken only at a stop of its call, as with "filter model_result".');
  await session.target.client.request('kediTakeSample', { id, group });
  return [];
}

async function costs({ target }: Session): Promise<Line[]> {
  const { text, byLine, byModel } = await target.client.request('kediCosts');
  if (byLine.length === 0) return [text];
  const rows = table([
    ...byLine.map((row) => [placeText(placeOf(row)), ...costCells(row)]),
    ...byModel.map((row) => [asTextLine(row.model), ...costCells(row)]),
  ]).map(indented);
  return [text, bold('By line'), ...rows.splice(0, byLine.length), bold('By model'), ...rows];
}

export const sampleCommands: Command[] = [
  {
    name: 'sample',
    parameters: '[COUNT] [--call N] [--model ID] [--effort LEVEL] [--prompt TEXT] [--instructions TEXT]',
    summary: 'Ask a call again, and group the answers',
    details: [
      'It sends COUNT requests, 5 by default, which cost money. The run stays as it is, and no tool runs.',
      '  sample 10 --model openai:gpt-4o --instructions "Answer with one word."',
    ],
    run: sample,
  },
  { name: 'take', parameters: 'N', summary: "At a call's stop, make a sampled answer its result", run: take },
  { name: 'costs', summary: 'Show what the run has cost, by line and by model', run: costs },
];
