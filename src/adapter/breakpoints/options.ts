import type { DebugProtocol } from '@vscode/debugprotocol';
import { parseCondition, parseHitCondition, parseLogMessage } from '../../../grammar/breakpoint-options';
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
    condition: read('condition', written.condition, parseCondition),
    hitCondition: read('hit count', written.hitCondition, parseHitCondition),
    logMessage: read('log message', written.logMessage, parseLogMessage),
  };
  return { options, problem };
}

/** A breakpoint that is sent again unchanged keeps its id, which a stop may already name, and its count of hits. */
export class BreakpointIds {
  private readonly sets = new Map<string, Map<string, number>>();
  private last = 0;

  next(): number {
    return ++this.last;
  }

  /** Starts a set again, and gives the function that numbers its breakpoints. `set` is a path or a kind. */
  replace(set: string): (place: string | number, options: WrittenOptions) => number {
    const [oldIds, ids] = [this.sets.get(set), new Map<string, number>()];
    this.sets.set(set, ids);
    return (place, { condition, hitCondition, logMessage }) => {
      const identity = JSON.stringify([place, condition || '', hitCondition || '', logMessage || '']);
      const id = oldIds?.get(identity) ?? this.next();
      oldIds?.delete(identity);
      ids.set(identity, id);
      return id;
    };
  }
}
