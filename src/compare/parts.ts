/** The texts by which two calls are compared. */
import { parseJson } from '../../base/json';
import type { CallRecord, ToolCallRecord } from '../../worker/protocol/calls';
import { COMPARED_PARTS, type ComparedPart, type PartChange } from '../../worker/protocol/comparison';

type Texts = 'system' | 'prompt' | 'schema' | 'answer' | 'error';
type ComparedTool = Pick<ToolCallRecord, 'name' | 'arguments' | 'result' | 'error'>;

/** Without the values that their names hide. */
export interface ComparedCall extends Pick<
  CallRecord,
  'id' | 'address' | 'path' | 'line' | 'kind' | 'state' | 'model' | 'captures' | Texts
> {
  tools: ComparedTool[];
  attempts: Pick<CallRecord['attempts'][number], 'usage' | 'cost' | 'answer'>[];
  dropped?: string;
}

export type Mask = (text: string) => string;

const PARTS: Record<ComparedPart, (call: ComparedCall) => string | undefined> = {
  model: ({ model }) => model,
  instructions: ({ system }) => system,
  prompt: ({ prompt }) => prompt,
  schema: ({ schema }) => schema && evenlySpaced(schema),
  tools: ({ tools }) => tools.map(toolLine).join('\n'),
  answer: ({ kind, attempts, answer = attempts.at(-1)?.answer }) =>
    answer && kind === 'template' ? evenlySpaced(answer) : answer,
  error: ({ state, error }) => (state === 'unfinished' ? 'The run ended before this call did.' : error),
};

/** Texts are compared as they are shown, so two that differ only in a secret are equal. */
export function changesBetween(
  earlier: ComparedCall | undefined,
  later: ComparedCall | undefined,
  mask: Mask,
): (PartChange & { part: ComparedPart })[] {
  return COMPARED_PARTS.flatMap((part) => {
    const texts = [earlier, later].map((call) => (call && PARTS[part](call)) ?? '');
    if (texts[0] === texts[1]) return [];
    const [before = '', after = ''] = texts.map(mask);
    return before === after ? [] : { part, before, after };
  });
}

/** One side of a diff editor. */
export function comparedText(call: ComparedCall, mask: Mask): string {
  return changesBetween(undefined, call, mask)
    .map(({ part, after }) => `## ${part}\n${after}\n`)
    .join('\n');
}

function toolLine({ name, arguments: given, result, error }: ComparedTool): string {
  const outcome = error === undefined ? (result === undefined ? '' : ` -> ${result}`) : ` failed: ${error}`;
  return `${name}(${evenlySpaced(JSON.stringify(given) ?? '')})${outcome}`;
}

/** JSON with one spelling of its spaces and escapes. Numbers keep their digits, which parsing would round. */
function evenlySpaced(json: string): string {
  if (parseJson(json) === undefined) return json;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[:,]|\s+/g, (token) => {
    if (token.startsWith('"')) return JSON.stringify(JSON.parse(token));
    return token.trim() && `${token} `;
  });
}
