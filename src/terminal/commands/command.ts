import type { Movement } from '../../../worker/protocol/messages';
import type { Stop } from '../../client/target';
import type { Line } from '../line';
import type { Session } from '../session';

/** The program runs, and the debugger waits for it. */
export interface Wait {
  /** The lane that steps. Its stop goes before those of others: always if it runs nothing, and else if it comes soon. */
  stepping?: { lane: number; runsNothing: boolean };
  /** For a stop that is not to be shown, how to go on from it. */
  passes?: (stop: Stop) => Movement | undefined;
  /** It is a new run. */
  isRestart?: boolean;
}

/** What follows a command: lines to show at the same stop, a wait for the next stop, or the end. */
export type CommandResult = Line[] | Wait | 'quit';

export type Argument = 'value' | 'location' | 'filter' | 'scope' | 'command';

export interface Command {
  name: string;
  aliases?: string[];
  /** As `help` shows it. Without it, the command takes nothing. */
  parameters?: string;
  summary: string;
  /** What `help NAME` adds. */
  details?: string[];
  /** What Tab offers after it. */
  completes?: Argument;
  /** What Enter then repeats: the whole line, or the command without its argument. By default nothing. */
  repeats?: 'line' | 'name';
  /** `argument` is the rest of the line, trimmed. A thrown error's message is shown, and the stop stays. */
  run(session: Session, argument: string): CommandResult | Promise<CommandResult>;
}

/** A whole number that the user typed, or `fallback` for nothing. */
export function readNumber(text: string, what: string, fallback?: number): number {
  if (/^#?\d{1,9}$/.test(text)) return Number(text.replace('#', ''));
  if (text === '' && fallback !== undefined) return fallback;
  throw new Error(`Give ${what}.`);
}

/** The first word, and the rest. */
export function splitWord(text: string): [string, string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  return [word, rest];
}
