/** Sets the prompt or the answer of the call at whose boundary a lane stands. */
import type { GivenAnswer, ModelCall } from '../../models/call';
import type { AnswerFormat } from '../../models/plan';
import type { ModelBoundary } from '../../protocol/messages';
import { plainText, unquoted } from './literals';

/** By the scope, which is named after its boundary. */
const SETTABLE: Record<ModelBoundary, string[]> = {
  model_input: ['rendered_input', 'answer'],
  model_result: ['result', 'answer'],
  model_rejected: ['answer'],
};

export const isModelBoundary = (name: string): name is ModelBoundary => Object.hasOwn(SETTABLE, name);

export async function changeCall(
  call: ModelCall,
  boundary: ModelBoundary,
  scopeName: string,
  name: string,
  text: string,
): Promise<void> {
  const settable = SETTABLE[boundary];
  if (scopeName !== boundary || !settable.includes(name))
    throw new Error(`At this stop, only ${settable.join(' and ')} in the scope ${boundary} can be set for the call.`);
  if (name === 'rendered_input') {
    const prompt = plainText(text, call.plan.prompt);
    if (!prompt.trim()) throw new Error('The prompt cannot be empty.');
    return call.setPrompt(prompt);
  }
  // The row shows None until it is set, so that word leaves the answer to the model.
  if (boundary === 'model_input' && text === 'None') return call.setAnswer(undefined, boundary);
  const { plan, record, given } = call;
  const current = given?.text ?? record.attempts.at(-1)?.answer;
  call.setAnswer(await checkedAnswer(plan.format, record.kind === 'template', text, current), boundary);
}

/** `current` is the answer that it replaces. */
export async function checkedAnswer(
  format: AnswerFormat,
  isTemplate: boolean,
  typed: string,
  current?: string,
): Promise<GivenAnswer> {
  const text = format.schema ? asObject(typed, isTemplate ? {} : format.schema) : plainText(typed, current);
  const verdict = await format.judge(text);
  if ('values' in verdict) return { text, values: verdict.values };
  const fields = Object.keys(format.schema?.properties ?? {}).map((field) => `"${field}": ...`);
  // Of the answers that have no schema, only media can fail.
  const advice = format.schema
    ? `Give JSON: {${fields.join(', ')}}`
    : 'Media cannot be typed, only named if it is attached';
  throw new Error(`This answer does not fit: ${verdict.problems.join('; ')}. ${advice}`);
}

/** A lone value, such as a claim's, is asked for as an object's only field, and may be typed without that object. */
function asObject(typed: string, schema: { properties?: unknown }): string {
  const text = typed.trim();
  const content = unquoted(text);
  const [field, ...others] = Object.keys(schema.properties ?? {});
  if (field === undefined || others.length > 0 || (content ?? text).startsWith('{')) return content ?? text;
  const value =
    content === undefined ? text.replace(/^(?:True|False)$/, (word) => word.toLowerCase()) : JSON.stringify(content);
  return `{${JSON.stringify(field)}: ${value}}`;
}
