import type { CostRow } from '../../../worker/protocol/costs';
import { costCells, groupFacts, requestSamples, samplesHeading } from '../../client/samples';
import { required } from '../input';
import type { Call } from '../sessions';
import { fitting, headOf, PAGE_CHARS } from '../text';
import { placeText } from '../views';

/** Longer than for other actions, since an answer that is given up may be billed all the same. */
export const SAMPLE_WAIT_MS = 50_000;

export async function sample(call: Call): Promise<string[]> {
  const { input, signal, timeoutMs } = call;
  const { count, effort, prompt, instructions, launchFields } = input;
  const variation = { model: launchFields.model as string | undefined, effort, prompt, instructions };
  const deadline = AbortSignal.timeout(timeoutMs);
  const args = { id: required(input, 'callId'), count, ...variation };
  const body = await requestSamples(call.session.target.client, args, AbortSignal.any([signal, deadline]));
  const room = Math.floor(PAGE_CHARS / body.groups.length);
  return [
    `${samplesHeading(body)}: ${body.summary}`,
    ...body.groups.map((group, at) => {
      const text = [group.answer ?? [], ...(group.problems ?? [])].flat().join('\n');
      return `${at + 1}. ${groupFacts(group)}\n${text.length > room ? `${headOf(text, room)} [cut]` : text}`;
    }),
    ...(deadline.aborted
      ? [`Those still running after ${timeoutMs} ms were cancelled; "timeoutMs" gives them longer.`]
      : []),
  ];
}

export async function takeSample(call: Call): Promise<string[]> {
  const [id, number] = [required(call.input, 'callId'), required(call.input, 'group')];
  await call.session.target.client.request('kediTakeSample', { id, group: number - 1 });
  return [`Answer ${number} is now the result of call ${id}.`];
}

export async function costs(call: Call): Promise<string[]> {
  const { text, byLine, byModel } = await call.session.target.client.request('kediCosts');
  const line = (name: string, row: CostRow): string => `${name}: ${costCells(row).filter(Boolean).join(', ')}`;
  const rows = [
    ...byModel.map((row) => line(row.model, row)),
    ...byLine.map((row) => line(placeText(call.session, row), row)),
  ];
  const shown = fitting(rows, PAGE_CHARS);
  return [
    text,
    ...shown,
    ...(shown.length < rows.length ? [`[${rows.length - shown.length} cheaper lines are left out]`] : []),
  ];
}
