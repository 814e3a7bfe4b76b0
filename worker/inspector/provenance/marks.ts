/** The marks that stand in the history for causes that are no value, no return and no call, and for the moments of filters. */
import type { MarkEvent } from '../../protocol/history/events';

export interface Marks {
  /** A condition that opened no block, and so passed over a return. */
  decision: { holds: boolean };
  /** An option, with its value unless its name hides that, or a name of the prelude, with its line. */
  input: { name: string; value?: string | boolean; line?: number };
  instructions: { text: string };
  /** By its position among the tools of the call's record. */
  tool: { call: number; position: number };
  /** The same tool, when the model has asked for it. */
  tool_call: { call: number; position: number };
  /** By the position of the attempt whose answer it was. */
  model_rejected: { call: number; position: number };
}

/** What `typeof` may give for each field. Loading Zod for this would be much of the first answer's time. */
const FIELDS: { [Name in keyof Marks]: Record<keyof Marks[Name], string[]> } = {
  decision: { holds: ['boolean'] },
  input: { name: ['string'], value: ['string', 'boolean', 'undefined'], line: ['number', 'undefined'] },
  instructions: { text: ['string'] },
  tool: { call: ['number'], position: ['number'] },
  tool_call: { call: ['number'], position: ['number'] },
  model_rejected: { call: ['number'], position: ['number'] },
};

/** Undefined for another mark, and for one that a damaged trace holds. */
export function dataOf<Name extends keyof Marks>({ name, data }: MarkEvent, wanted: Name): Marks[Name] | undefined {
  const fields = (data ?? {}) as Record<string, unknown>;
  const fits = Object.entries<string[]>(FIELDS[wanted]).every(([field, types]) => types.includes(typeof fields[field]));
  return name === wanted && fits ? (data as Marks[Name]) : undefined;
}
