/** What a stop shows without being asked. */
import { counted } from '../../../worker/protocol/calls';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import type { RecoveryOffer } from '../../../worker/protocol/recovery';
import { asTextLine } from '../../client/plain-text';
import type { Variable } from '../../client/protocol';
import type { Stop } from '../../client/target';
import { rowsOf } from '../../client/variables';
import { dim, type Line, type Piece, styled } from '../line';
import type { Session } from '../session';
import { frameLine, frameSource } from './source';
import { briefLine, openedLines } from './values';

const SHOWN_CHANGES = 8;
const LABEL_CHARS = 9;

/** By boundary: the rows of its scope that say what the stop is about. */
const HEADLINES: Record<string, { rows?: string[]; hint?: string }> = {
  model_input: { rows: ['rendered_input', 'model'], hint: '"prompt TEXT" changes it; "answer TEXT" answers it.' },
  model_rejected: { hint: '"answer TEXT" replaces the answer.' },
  model_result: { rows: ['result'], hint: '"answer TEXT" replaces it.' },
  tool_call: {},
  model_code: {},
};

const label = (word: string): Piece => styled('yellow', word.padEnd(LABEL_CHARS));

export function reasonText({ breakpoints }: Session, stop: Omit<Stop, 'frames' | 'threadId'>): string {
  const { reason, description = '', hitBreakpointIds, kediPast, kediBoundary = '' } = stop;
  const numbers = breakpoints.withIds(hitBreakpointIds).map(({ number }) => number);
  const hit = numbers.length > 0 ? `breakpoint ${numbers.join(', ')}` : undefined;
  if (kediPast ?? stop.kediEdge) return hit ? `${hit}, ${description}` : description;
  return hit ?? (kediBoundary in HEADLINES ? kediBoundary : reason);
}

/** Where and why the program stopped, what it stopped for, what has changed, and the displays. */
export async function stopLines(session: Session, reason: string): Promise<Line[]> {
  const { target, liveStop: stop, frame } = session;
  const scopes = await target.scopes(frame);
  const rowsIn = async (wanted: string | undefined, count?: number): Promise<Variable[]> => {
    const scope = scopes.find(({ name }) => name === wanted);
    return scope ? rowsOf(target.client, scope, { count }) : [];
  };
  const lines: Line[] = [
    ['Stopped in ', ...frameLine(frame), ` (${reason})`, await laneNote(session, stop)],
    ...(await frameSource(session)),
  ];

  const [first] = await rowsIn('Locals', 1);
  if (first?.kediReturnOf) {
    lines.push([label('returned'), ...briefLine(session, { ...first, name: first.kediReturnOf }, LABEL_CHARS)]);
  }
  const changes = await rowsIn('Changes', SHOWN_CHANGES + 1);
  for (const row of changes.slice(0, SHOWN_CHANGES)) {
    lines.push([label('changed'), ...briefLine(session, row, LABEL_CHARS)]);
  }
  if (changes.length > SHOWN_CHANGES) lines.push(dim('More has changed. Type "changes".'));
  lines.push(...(await displayLines(session, session.displays)));

  if (stop.reason === 'exception') lines.push(styled('red', stop.text ?? 'An error was raised.'));
  if (stop.kediRecovery) lines.push(dim(recoveryHint(stop.kediRecovery)));
  const headline = HEADLINES[stop.kediBoundary ?? ''];
  for (const row of headline ? await rowsIn(stop.kediBoundary) : []) {
    if (headline?.rows?.includes(row.name) ?? true)
      lines.push(
        ...(await openedLines(session, row, stop.kediBoundary === 'model_input' || stop.kediBoundary === 'model_code')),
      );
  }
  if (headline?.hint && !stop.kediIsTrace) lines.push(dim(headline.hint));
  const others = target.stopped.size - 1;
  if (others > 0) lines.push(dim(`Also stopped: ${counted(others, 'other lane')}. Type "lanes".`));
  return lines;
}

function recoveryHint({ what, needs }: RecoveryOffer): string {
  const skip = needs ? `"skip VALUE" takes ${needs}` : '"skip" goes on without it';
  return `"retry" ${what === 'call' ? 'sends a new request' : 'runs the statement again'}; ${skip}.`;
}

export function displayLines(session: Session, paths: string[]): Promise<Line[]> {
  const lineOf = async (path: string): Promise<Line> => {
    const value = await session.evaluate(path, 'watch').then(
      (variable) => briefLine(session, variable, LABEL_CHARS),
      (error: Error) => [styled('cyan', path), dim(`: ${error.message}`)],
    );
    return [label('display'), ...value];
  };
  return Promise.all(paths.map(lineOf));
}

async function laneNote({ target }: Session, { threadId }: Stop): Promise<string> {
  if (threadId === MAIN_LANE) return '';
  const lane = (await target.client.request('threads')).threads.find(({ id }) => id === threadId);
  return ` on lane ${threadId}, ${asTextLine(lane?.name ?? '')}`;
}
