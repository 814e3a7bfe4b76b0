/** Replies in each wire format, with none of the fields that a server might leave out. */
export interface Said {
  text?: string;
  reasoning?: string;
  calls?: { id?: string; arguments?: unknown }[];
  isCut?: boolean;
  /** Reports 30 input tokens and 50 output tokens, of which 40 are reasoning where the format can say so. */
  isCounted?: boolean;
}

const name = 'depth';
const listed = <Item>(...items: (Item | '' | undefined)[]) => items.filter(Boolean);

export function chat({ text, reasoning, calls, isCut, isCounted }: Said) {
  const tool_calls = calls?.map(({ id, arguments: given }) => ({ id, function: { name, arguments: given } }));
  const usage = { prompt_tokens: 30, completion_tokens: 50, completion_tokens_details: { reasoning_tokens: 40 } };
  return {
    choices: [
      { message: { content: text, reasoning_content: reasoning, tool_calls }, finish_reason: isCut && 'length' },
    ],
    usage: isCounted && usage,
  };
}

function responses({ text, reasoning, calls = [], isCut, isCounted }: Said) {
  const annotations = [{ type: 'margin_note' }];
  return {
    output: listed<object>(
      reasoning && { type: 'reasoning', content: [{ type: 'reasoning_text', text: reasoning }] },
      text && { type: 'message', content: [{ type: 'output_text', text, annotations }] },
      { type: 'progress_note' },
      ...calls.map(({ id, arguments: given }) => ({ type: 'function_call', call_id: id, name, arguments: given })),
    ),
    ...(isCut && { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } }),
    usage: isCounted && { input_tokens: 30, output_tokens: 50, output_tokens_details: { reasoning_tokens: 40 } },
  };
}

function claude({ text, reasoning, calls = [], isCut, isCounted }: Said) {
  return {
    content: listed<object>(
      reasoning && { type: 'thinking', thinking: reasoning },
      text && { type: 'text', text, citations: [{ type: 'margin_note' }] },
      ...calls.map(({ id, arguments: input }) => ({ type: 'tool_use', id, name, input })),
    ),
    stop_reason: isCut && 'max_tokens',
    usage: isCounted && { input_tokens: 30, output_tokens: 50, output_tokens_details: { thinking_tokens: 40 } },
  };
}

function gemini({ text, reasoning, calls = [], isCut, isCounted }: Said) {
  const parts = listed<object>(
    reasoning && { text: reasoning, thought: true },
    text && { text },
    ...calls.map(({ id, arguments: args }) => ({ functionCall: { id, name, args } })),
  );
  return {
    candidates: [
      { content: { parts }, finishReason: isCut && 'MAX_TOKENS', groundingMetadata: { groundingChunks: 1 } },
    ],
    usageMetadata: isCounted && { promptTokenCount: 30, candidatesTokenCount: 10, thoughtsTokenCount: 40 },
  };
}

function bedrock({ text, reasoning, calls = [], isCut, isCounted }: Said) {
  const content = listed<object>(
    reasoning && { reasoningContent: { reasoningText: { text: reasoning } } },
    text && { text },
    ...calls.map(({ id, arguments: input }) => ({ toolUse: { toolUseId: id, name, input } })),
  );
  return {
    output: { message: { content } },
    stopReason: isCut && 'max_tokens',
    usage: isCounted && { inputTokens: 30, outputTokens: 50 },
  };
}

function cohere(said: Said) {
  const { text, reasoning, isCut, isCounted } = said;
  const content = listed<object>(
    reasoning && { type: 'thinking', thinking: reasoning },
    text && { type: 'text', text },
  );
  return {
    message: { content, tool_calls: chat(said).choices[0].message.tool_calls, citations: [{ type: 'margin_note' }] },
    finish_reason: isCut && 'MAX_TOKENS',
    usage: isCounted && { tokens: { input_tokens: 30, output_tokens: 50 } },
  };
}

/** One model for each SDK that reads replies. */
export const BODIES: [model: string, body: (said: Said) => object][] = [
  ...['openai', 'openrouter', 'groq', 'mistral', 'xai', 'deepseek', 'cerebras', 'ollama'].map(
    (prefix): [string, typeof chat] => [`${prefix}:m`, chat],
  ),
  ['openai-responses:m', responses],
  ['anthropic:m', claude],
  ['google:m', gemini],
  ['bedrock:m', bedrock],
  ['cohere:m', cohere],
];
