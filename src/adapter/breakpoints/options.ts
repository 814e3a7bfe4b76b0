import type { DebugProtocol } from '@vscode/debugprotocol';
import { parseHitCondition, parseLogMessage } from '../../../grammar/breakpoint-options';
import { parseExpression } from '../../../grammar/expression';
import type { BreakpointOptions } from '../../../worker/protocol/breakpoints';
import { messageOf } from '../../failures';

export type WrittenOptions = Pick<DebugProtocol.SourceBreakpoint, 'condition' | 'hitCondition' | 'logMessage' | 'mode'>;

/** Blank options count as absent, since editors send them. */
export function readOptions(written: WrittenOptions): { options: BreakpointOptions; problem?: string } {
  let problem = written.mode?.trim() ? 'Breakpoint modes are not supported.' : undefined;
  function read<Parsed>(what: string, text: string | undefined, parse: (text: string) => Parsed): Parsed | undefined {
    try {
      return text?.trim() ? parse(text) : undefined;
    } catch (error) {
      problem ??= `The ${what} cannot be used: ${messageOf(error)}.`;
      return undefined;
    }
  }
  const options = {
    condition: read('condition', written.condition, parseExpression),
    hitCondition: read('hit count', written.hitCondition, parseHitCondition),
    logMessage: read('log message', written.logMessage, parseLogMessage),
  };
  return { options, problem };
}

/** A breakpoint that is sent again unchanged keeps its id, and with it its count of hits. */
export function identityOf(place: string | number, { condition, hitCondition, logMessage }: WrittenOptions): string {
  return JSON.stringify([place, condition || '', hitCondition || '', logMessage || '']);
}
