/** How a text is made fit to show, by the worker in a snapshot and by the supervisor in the list of calls. */
import type { Span } from '../../base/credential-shapes';
import { hiddenFields, hiddenInStrings, JSON_TEXT, PRINTED, SOURCE } from '../../base/printed-fields';
import { cover, VALUE_MARKER } from '../../base/secrets';
import { hides, type Sensitivity, sensitivityOf, stronger } from '../../base/sensitivity';
import type { CallRecord, ToolCallRecord } from './calls';
import { withoutBase64 } from './media';

/** The parts of a model's raw answer that its fields and captures hide by name. */
export function hiddenInAnswer(answer: string, captures: readonly string[]): Span[] {
  // Where no field is named after a capture, the whole answer stands for them.
  const isLabelled = captures.some((name) => answer.includes(`"${name}"`));
  const own = isLabelled ? 'none' : captures.map((name) => sensitivityOf(name)).reduce(stronger, 'none');
  if (hides(own, answer.trim())) return [[0, answer.length]];
  return hiddenFields(answer, JSON_TEXT, own);
}

/** What a snippet printed is a string within the JSON of its result. */
const SNIPPET_OUTPUT = /(?<=[{,]"(?:output|stdout)":)"[^"\\]*(?:\\.[^"\\]*)*"/g;

const redactedOutput = (output: string): string => cover(output, hiddenFields(output, PRINTED), () => VALUE_MARKER);

function withRedactedOutput(result: string): string {
  if (!/^\{"(?:output|result|ref_id)":/.test(result)) return result;
  return result.replace(SNIPPET_OUTPUT, (literal) => {
    try {
      return JSON.stringify(redactedOutput(JSON.parse(literal) as string));
    } catch {
      return literal;
    }
  });
}

/** Without the hidden fields of any JSON that stands within one of its strings. */
const withRedactedStrings = (text: string): string => cover(text, hiddenInStrings(text), () => VALUE_MARKER);

/** Known secrets are still to be masked. */
export function redactedAnswer(text: string, captures: readonly string[]): string {
  const answer = withRedactedStrings(withRedactedOutput(text));
  const spans = hiddenInAnswer(answer, captures);
  const isJson = spans.length > 0 && /[[{]/.test(answer);
  return cover(answer, spans, (part) => (isJson && part !== answer ? `"${VALUE_MARKER}"` : VALUE_MARKER));
}

/**
 * For each attempt. Reasoning may spell out an answer in any words, so all of it is hidden where a name hides any
 * part of the answer. Known secrets are still to be masked.
 */
export function redactedReasoning({ attempts, captures }: CallRecord): (string | undefined)[] {
  if (!attempts.some(({ reasoning }) => reasoning)) return [];
  const isHidden =
    captures.some((name) => sensitivityOf(name) === 'strong') ||
    attempts.some(({ answer }) => answer && hiddenInAnswer(answer, captures).length > 0);
  return attempts.map(({ reasoning }) => reasoning && (isHidden ? VALUE_MARKER : redactedAnswer(reasoning, [])));
}

/** A copy of plain data, without the values that their names hide. Known secrets are still to be masked. */
export function redactedData(data: unknown, sensitivity: Sensitivity = 'none'): unknown {
  if (hides(sensitivity, data)) return VALUE_MARKER;
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) return data.map((item) => redactedData(item, sensitivityOf('', sensitivity)));
  const entries = Object.entries(data).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([name, value]) => [name, redactedData(value, sensitivityOf(name, sensitivity))]),
  );
}

/** Without the texts that a snippet gives to names which hide them. */
export const redactedCode = (code: string): string =>
  cover(code, hiddenFields(code, SOURCE), () => `"${VALUE_MARKER}"`);

function withEachText(data: unknown, change: (text: string) => string): unknown {
  if (typeof data === 'string') return change(data);
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) return data.map((item) => withEachText(item, change));
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, withEachText(value, change)]));
}

/** A tool's texts may be JSON too, such as a file that it is to write. Known secrets are still to be masked. */
export function redactedTool(tool: ToolCallRecord): ToolCallRecord {
  const { snippet, edits, result, error } = tool;
  const argumentsOf = (given: unknown): unknown => {
    const { code } = (given ?? {}) as { code?: unknown };
    const own = typeof code === 'string' ? { ...(given as object), code: redactedCode(code) } : given;
    return redactedData(withEachText(own, (text) => redactedAnswer(text, [])));
  };
  return {
    ...tool,
    arguments: argumentsOf(tool.arguments),
    edits: edits?.map((each) => ({ ...each, arguments: argumentsOf(each.arguments) })),
    result: result && redactedAnswer(result, []),
    error: error && redactedAnswer(error, []),
    snippet: snippet && { code: redactedCode(snippet.code), output: redactedOutput(snippet.output) },
  };
}

/** Without the values that their names hide. Known secrets are still to be masked. */
export function redactedCall<Call extends CallRecord>(call: Call): Call {
  const { captures, schema } = call;
  const answerOf = (answer?: string): string | undefined => answer && redactedAnswer(answer, captures);
  const reasoning = redactedReasoning(call);
  const attempts = call.attempts.map((each, at) => ({
    ...each,
    compaction: each.compaction && redactedAnswer(each.compaction, []),
    reasoning: reasoning[at],
    answer: answerOf(each.answer),
  }));
  const tools = call.tools.map(redactedTool);
  const media = call.media?.map((each) =>
    sensitivityOf(each.name) === 'strong' ? withoutBase64(each, 'its name marks a secret') : each,
  );
  // A schema names fields and holds none of their values.
  return { ...(redactedData({ ...call, answer: answerOf(call.answer), attempts, tools, media }) as Call), schema };
}

export function redactedJson(data: unknown): string {
  return JSON.stringify(redactedData(data));
}
