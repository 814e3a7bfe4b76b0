/** A loopback server that speaks each provider's wire format, chosen by the request's path. */
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { parse, stringify } from 'lossless-json';
import { onTestFinished, vi } from 'vitest';
import { PROVIDERS } from '../../base/providers';
import { sendRequest } from '../../worker/models/providers/transport';
import type { ModelRequest, Wire } from '../../worker/models/request';
import { listen, NO_METADATA_SERVER } from '../support';

export const KEY = 'loopback-key-7d41c0a9e2';

/** What the model says, or else the whole HTTP answer. */
export interface Script {
  text?: string;
  tool?: { name: string; arguments: string };
  status?: number;
  headers?: Record<string, string>;
  raw?: object | string;
  silent?: boolean;
}

/** Each reports 30 input tokens, 10 of them cached, and 7 output tokens. */
const FORMATS = {
  '/chat/completions': ({ text, tool }: Script) => ({
    choices: [
      {
        index: 0,
        message: {
          role: 'assistant',
          content: text,
          tool_calls: tool && [{ id: 'c1', type: 'function', function: tool }],
        },
        finish_reason: tool ? 'tool_calls' : 'stop',
      },
    ],
    usage: { prompt_tokens: 30, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 10 } },
  }),
  '/responses': ({ text, tool }: Script) => ({
    output: [
      tool
        ? { type: 'function_call', id: 'fc1', call_id: 'c1', ...tool }
        : { type: 'message', role: 'assistant', id: 'm1', content: [{ type: 'output_text', text, annotations: [] }] },
    ],
    usage: { input_tokens: 30, output_tokens: 7, input_tokens_details: { cached_tokens: 10 } },
  }),
  '/messages': ({ text, tool }: Script, body) => {
    const isForced = body.tools?.some(({ name }) => name === 'json');
    const use = tool ?? (isForced && { name: 'json', arguments: text });
    return {
      type: 'message',
      content: [
        use ? { type: 'tool_use', id: 'c1', name: use.name, input: parse(use.arguments) } : { type: 'text', text },
      ],
      stop_reason: use ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 20, cache_read_input_tokens: 10, output_tokens: 7 },
    };
  },
  '/converse': ({ text, tool }: Script) => {
    const toolUse = tool && { toolUseId: 'c1', name: tool.name, input: parse(tool.arguments) };
    return {
      output: { message: { role: 'assistant', content: [toolUse ? { toolUse } : { text }] } },
      stopReason: tool ? 'tool_use' : 'end_turn',
      usage: { inputTokens: 20, cacheReadInputTokens: 10, outputTokens: 7, totalTokens: 37 },
    };
  },
  '/v2/chat': ({ text, tool }: Script) => ({
    message: tool
      ? { role: 'assistant', tool_plan: 'I will look.', tool_calls: [{ id: 'c1', type: 'function', function: tool }] }
      : { role: 'assistant', content: [{ type: 'text', text }] },
    finish_reason: tool ? 'TOOL_CALL' : 'COMPLETE',
    usage: { tokens: { input_tokens: 30, output_tokens: 7 }, cached_tokens: 10 },
  }),
  ':generateContent': ({ text, tool }: Script) => {
    const call = tool && {
      functionCall: { name: tool.name, args: parse(tool.arguments) },
      thoughtSignature: 'signed',
    };
    return {
      candidates: [{ content: { role: 'model', parts: [call ?? { text }] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 30, cachedContentTokenCount: 10, candidatesTokenCount: 7 },
    };
  },
};

/** Points every provider of this process at one new server, which answers by the scripts in turn and repeats the last. */
export async function serve(...scripts: Script[]) {
  const requests: { url: string; headers: IncomingHttpHeaders; sent: string; body }[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const sent = await text(incoming);
    const script = scripts[requests.length] ?? scripts.at(-1) ?? { text: 'Hello' };
    const body = JSON.parse(sent);
    requests.push({ url: incoming.url!, headers: incoming.headers, sent, body });
    server.emit('recorded');
    if (script.silent) return;
    const [, format] = Object.entries(FORMATS).find(([path]) => incoming.url!.includes(path))!;
    const answer = script.raw ?? format(script, body);
    outgoing.writeHead(script.status ?? 200, { 'content-type': 'application/json', ...script.headers });
    outgoing.end(typeof answer === 'string' ? answer : stringify(answer));
  });
  const origin = await listen(server);
  const env: Record<string, string> = { ...NO_METADATA_SERVER, OPENAI_API_VERSION: '2024-10-21' };
  for (const { keyVariables, baseUrlVariables } of Object.values(PROVIDERS)) {
    for (const name of keyVariables) env[name] = KEY;
    for (const name of baseUrlVariables) env[name] = origin;
  }
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { server, origin, env, requests };
}

export function ask(model: string, request: Partial<ModelRequest> = {}, options: object = {}) {
  const messages = [{ role: 'user' as const, content: 'Say hello' }];
  return sendRequest({ model, messages, tools: [], settings: {}, ...request }, { wire: {} as Wire, ...options });
}
