import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { linesBetween, placeOf } from '../../client/places';
import { bold, dim, type Line, type Piece, styled } from '../line';
import { linesOf, placeText } from '../places';
import type { Session } from '../session';
import { asTextLine } from '../../client/plain-text';

const STOP_RADIUS = 2;

export function frameLine(frame: Dap.StackFrame): Piece[] {
  if (frame.presentationHint === 'subtle') return [dim(`${asTextLine(frame.name)} at ${placeText(placeOf(frame))}`)];
  return [bold(asTextLine(frame.name)), ' at ', styled('cyan', placeText(placeOf(frame)))];
}

/** Lines of a loaded file. `B` marks a breakpoint, and `->` the selected frame's line. */
export async function sourceLines(session: Session, path: string, first: number, last: number): Promise<Line[]> {
  const here = session.stop && !session.target.hasEnded ? placeOf(session.frame) : undefined;
  return linesBetween(await linesOf(session.target, path), first, last).map(({ line, text }) => {
    const isHere = here?.path === path && here.line === line;
    const hasBreakpoint = session.breakpoints.at({ kind: 'line', path, line }).some(({ isDisabled }) => !isDisabled);
    return [
      hasBreakpoint ? styled('red', 'B') : ' ',
      isHere ? styled('green', '->') : '  ',
      dim(`${String(line).padStart(4)} |`),
      text && (isHere ? bold(` ${text}`) : ` ${text}`),
    ];
  });
}

/** The few lines around the selected frame's. */
export function frameSource(session: Session): Promise<Line[]> {
  const { path, line } = placeOf(session.frame);
  return sourceLines(session, path, line - STOP_RADIUS, line + STOP_RADIUS);
}
