/** What a trace gives up when it reaches its size limit. */
import { type Frame, SECTION, weightOf } from '../../worker/protocol/trace/frames';

export type Loss = 'statements' | 'output' | 'errors' | 'calls';

/** In the order of loss. Sources are never lost. */
const SECTIONS: [Loss, number[]][] = [
  ['statements', [SECTION.events]],
  ['output', [SECTION.output]],
  ['errors', [SECTION.errors]],
  ['calls', [SECTION.call, SECTION.recorded]],
];

/** The end of a run is what users open a trace for, so the newest of each kind outlast the oldest calls. */
const RESERVED_SHARE = 1 / 12;

export function lossIn(section: number): Loss {
  return SECTIONS.find(([, sections]) => sections.includes(section))?.[0] ?? 'statements';
}

export const totalWeight = (frames: Iterable<Frame>): number =>
  [...frames].reduce((sum, frame) => sum + weightOf(frame), 0);

/** The states of calls that a later frame replaces. */
export function outdatedIn(frames: Frame[]): Frame[] {
  const calls = frames.filter(({ section }) => section === SECTION.call);
  const latest = new Map(calls.map((frame) => [frame.key, frame]));
  return calls.filter((frame) => latest.get(frame.key) !== frame);
}

/** The frames to drop so that the rest weigh at most `room`, if they can. The pieces of a block go together. */
export function chooseLosses(frames: Frame[], room: number): { dropped: Set<Frame>; losses: Loss[] } {
  const dropped = new Set(outdatedIn(frames));
  const losses = new Set<Loss>();
  let excess = totalWeight(frames) - totalWeight(dropped) - room;
  for (const [loss, sections] of SECTIONS) {
    const own = frames.filter((frame) => sections.includes(frame.section) && !dropped.has(frame));
    let spare = totalWeight(own) - (loss === 'calls' ? 0 : room * RESERVED_SHARE);
    const isPieceOf = (frame: Frame, other?: Frame): boolean => loss === 'statements' && frame.key === other?.key;
    for (const [at, frame] of own.entries()) {
      // The last block may still be growing, and its later pieces would mean nothing alone.
      if (!isPieceOf(frame, own[at - 1]) && (excess <= 0 || spare <= 0 || isPieceOf(frame, own.at(-1)))) break;
      dropped.add(frame);
      losses.add(loss);
      excess -= weightOf(frame);
      spare -= weightOf(frame);
    }
  }
  return { dropped, losses: [...losses] };
}
