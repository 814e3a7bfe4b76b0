/** From the text that a model or an edit wrote to arguments that a tool can take. */
import { isRecord, parseJson } from '../json';
import type { AskPython, JsonObject, Tool, ToolArguments } from './tool';

/** Ends a tool call with something for the model to put right. */
export class Correction extends Error {}

export function parseArguments(text: string): JsonObject {
  const data = parseJson(text);
  if (!isRecord(data)) throw new Correction('The arguments must be a JSON object.');
  return data as JsonObject;
}

export async function checkArguments(tool: Tool, text: string, python: AskPython): Promise<ToolArguments> {
  const data = parseArguments(text);
  const checked = await tool.check(text, python);
  if ('problems' in checked) throw new Correction(`The arguments are wrong: ${checked.problems.join('; ')}`);
  return { text, data, values: checked.values };
}

/** The other numbers stay as they were written: `JSON.parse` would round a long one, and make `1.0` an integer. */
export async function withoutReason(text: string): Promise<string> {
  const { parse, stringify } = await import('lossless-json');
  const exact = parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) as object;
  return stringify({ ...exact, reason: undefined }) ?? '{}';
}
