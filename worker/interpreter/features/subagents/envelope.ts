/** What a child answers: text, or a summary and a result in an envelope. */
import { isRecord, parseJson } from '../../../../base/json';
import type { AnswerFormat, Verdict } from '../../../models/plan';
import type { Json, JsonSchema } from '../../../models/request';
import type { Value } from '../../../python';
import type { Lane } from '../../state';

const SUMMARY_CHARS = 1000;

/** The `final_result` that is wanted of a child: a Python type's validator, or a check of plain JSON. */
export type ResultType = { schema: JsonSchema } & ({ validator: Value } | { problemsOf(result: Json): string[] });

export async function resultOfType(lane: Lane, validator: Value): Promise<ResultType> {
  return { validator, schema: JSON.parse(await lane.python('schemaOf', validator)) as JsonSchema };
}

/** Throws if `schema` is not JSON Schema. */
export async function resultOfSchema(schema: JsonSchema): Promise<Extract<ResultType, { problemsOf: unknown }>> {
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  const plain = { ...schema, $schema: undefined, $async: undefined };
  const isValid = new Ajv2020({ strict: false, logger: false, allErrors: true, meta: false }).compile(plain);
  return {
    schema,
    problemsOf: (data) =>
      isValid(data)
        ? []
        : (isValid.errors ?? []).map(({ instancePath, message }) => `${instancePath} ${message}`.trim()),
  };
}

/** Its values are the summary, the result as Python has it, and the result as JSON text. */
export function childFormat(lane: Lane, wanted: ResultType | undefined): AnswerFormat {
  if (!wanted) return { judge: (text) => ({ values: [text, null, 'null'] }) };
  // References start at the root, so what they point to moves there.
  const { $defs, definitions, ...result } = wanted.schema;
  return {
    schema: {
      type: 'object',
      properties: { task_summary: { type: 'string', maxLength: SUMMARY_CHARS }, final_result: result },
      required: ['task_summary', 'final_result'],
      additionalProperties: false,
      ...($defs !== undefined && { $defs }),
      ...(definitions !== undefined && { definitions }),
    },
    judge: (text) => judgeEnvelope(lane, wanted, text),
  };
}

async function judgeEnvelope(lane: Lane, wanted: ResultType, text: string): Promise<Verdict> {
  const envelope = parseJson(text);
  if (envelope === undefined) return { problems: ['The answer is not JSON'] };
  const { task_summary: summary, final_result: result, ...others } = isRecord(envelope) ? envelope : {};
  if (typeof summary !== 'string' || result === undefined || Object.keys(others).length > 0)
    return { problems: ['The answer must be an object with exactly task_summary, a string, and final_result'] };
  if (Array.from(summary).length > SUMMARY_CHARS)
    return { problems: [`task_summary: at most ${SUMMARY_CHARS} characters are allowed`] };

  const verdict: Verdict =
    'validator' in wanted
      ? await lane.python('judgeResult', wanted.validator, text)
      : { problems: wanted.problemsOf(result as Json) };
  if ('problems' in verdict && verdict.problems.length > 0)
    return { problems: verdict.problems.map((problem) => `final_result: ${problem}`) };
  const { parseExactly, stringifyExactly } = await import('../../../models/exact-json');
  const json = stringifyExactly((parseExactly(text) as Record<string, unknown>).final_result);
  return { values: [summary, 'values' in verdict ? (verdict.values[0] ?? null) : null, json] };
}
