import type { JsonObject, Tool, ToolStep } from '../../../models/agent/tool';
import type { Profile } from '../../state';
import { resultOfSchema } from './envelope';

export const TEXT = { type: 'string' };
export const FINAL_SCHEMA = { type: ['object', 'null'], description: 'A JSON Schema for final_result.' };

/** A line for each, for a tool's description. */
export function listOf(children: readonly Profile[]): string {
  return children.map(({ node: { name, docstring } }) => `\n- ${name}${docstring ? `: ${docstring}` : ''}`).join('');
}

/** A tool that steers the run, and so runs in a replay too. */
export function controlTool<Given>(
  name: string,
  description: string,
  required: JsonObject,
  optional: JsonObject,
  act: (given: Given & JsonObject, step?: ToolStep) => JsonObject | Promise<JsonObject>,
): Tool {
  const properties = { ...required, ...optional };
  const parameters = { type: 'object', properties, required: Object.keys(required), additionalProperties: false };
  return {
    name,
    description,
    parameters,
    risk: 'read_only',
    origin: 'kedi',
    check: async (text) => {
      const problems = await problemsIn(parameters, text);
      return problems.length > 0 ? { problems } : { values: undefined };
    },
    run: async ({ data }, _python, _signal, step) => {
      const { stringifyExactly } = await import('../../../models/exact-json');
      return stringifyExactly(await act(data as Given & JsonObject, step));
    },
  };
}

export async function problemsIn(parameters: JsonObject, text: string): Promise<string[]> {
  return (await resultOfSchema(parameters)).problemsOf(JSON.parse(text) as JsonObject);
}
