import type { JsonObject, Tool, ToolStep } from './tool';

interface Parameter extends JsonObject {
  type: keyof typeof HAS_TYPE;
}

const HAS_TYPE = {
  string: (value: unknown) => typeof value === 'string',
  boolean: (value: unknown) => typeof value === 'boolean',
  integer: Number.isInteger,
  array: (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
};

/** A read-only tool of ours. A parameter without a `default` is required, null stands for that default, and an array holds strings. */
export function builtinTool(
  name: string,
  description: string,
  properties: Record<string, Parameter>,
  body: (given: JsonObject, step?: ToolStep) => string | Promise<string>,
): Tool {
  const declared = Object.entries(properties);
  const defaults = Object.fromEntries(declared.map(([key, each]) => [key, each.default ?? null]));
  const required = Object.keys(properties).filter((key) => defaults[key] === null);
  const filled = (given: JsonObject): JsonObject => ({
    ...given,
    ...Object.fromEntries(declared.map(([key]) => [key, given[key] ?? defaults[key] ?? null])),
  });
  return {
    name,
    description,
    parameters: { type: 'object', properties, required, additionalProperties: false },
    risk: 'read_only',
    origin: 'builtin',
    check: (text) => {
      const given = filled(JSON.parse(text) as JsonObject);
      const problems = [
        ...declared.flatMap(([key, { type }]) => (HAS_TYPE[type](given[key]) ? [] : `${key}: expected ${type}`)),
        ...Object.keys(given).flatMap((key) => (Object.hasOwn(properties, key) ? [] : `${key}: no such parameter`)),
      ];
      return Promise.resolve(problems.length > 0 ? { problems } : { values: undefined });
    },
    run: async ({ data }, _python, _signal, step) => body(filled(data), step),
  };
}
