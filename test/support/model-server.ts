/** A scripted stand-in for OpenAI's Chat Completions endpoint, on loopback. */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { listen } from './loopback';

export const MODEL_KEY = 'sk-loopback-5f1c9e27b04d8a63';

/** One answer, given to the first request that fits. A turn with a `status` answers the retries as well. */
export interface Turn {
  /** Texts that the request's messages must all hold. */
  expect?: string[];
  /** Texts that they must not hold. */
  absent?: string[];
  /** The answer is one of these five. Fields and claims are a call of the output tool where there is one. */
  fields?: unknown;
  text?: string;
  claim?: boolean;
  tool?: { name: string; arguments: unknown };
  status?: number;
  /** Keeps the answer back until the test calls `release` on the request. */
  hold?: boolean;
  /** Latency, for varying the order in which calls end. To wait for something, use `hold`. */
  delayMs?: number;
  /** Replaces the reported usage; null reports none. */
  usage?: object | null;
}

export interface ModelRequest {
  url: string;
  headers: IncomingHttpHeaders;
  body: { model: string; messages: unknown[]; response_format?; tools?; [field: string]: unknown };
  /** Every string in the messages, one to a line. */
  text: string;
  turn: Turn | undefined;
  release(): void;
}

export class ModelServer {
  readonly requests: ModelRequest[] = [];
  /** The launch `env` that points a program here. */
  env = { OPENAI_BASE_URL: '', OPENAI_API_KEY: MODEL_KEY };

  private readonly server = createServer(async (incoming, outgoing) => {
    const body = (await json(incoming)) as ModelRequest['body'];
    const text = stringsIn(body.messages).join('\n');
    const turn = this.turnFor(text);
    await new Promise<void>((release) => {
      this.requests.push({ url: incoming.url!, headers: incoming.headers, body, text, turn, release });
      this.server.emit('recorded');
      if (!turn?.hold) release();
    });
    if (turn?.delayMs) await delay(turn.delayMs);
    const status = turn ? (turn.status ?? 200) : 400;
    const failure = { error: { type: 'error', message: turn ? 'scripted failure' : 'no scripted turn fits' } };
    outgoing.writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1' });
    outgoing.end(JSON.stringify(turn && status === 200 ? completion(turn, body, this.requests.length) : failure));
  });

  private constructor(private readonly turns: Turn[]) {}

  /** Serves until the test ends. */
  static async start(...turns: Turn[]): Promise<ModelServer> {
    const model = new ModelServer(turns.map((turn) => ({ ...turn })));
    model.env.OPENAI_BASE_URL = `${await listen(model.server)}/v1`;
    return model;
  }

  /** Waits for the request of this index, counted from 0. */
  async request(index = 0): Promise<ModelRequest> {
    while (this.requests.length <= index) await once(this.server, 'recorded');
    return this.requests[index];
  }

  get bodies(): ModelRequest['body'][] {
    return this.requests.map(({ body }) => body);
  }

  /** Requests that no turn fitted, and turns that no request used. */
  get problems(): string[] {
    return [
      ...this.requests.filter(({ turn }) => !turn).map(({ text }) => `Unexpected request: ${text}`),
      ...this.unusedTurns().map((turn) => `Unused turn: ${JSON.stringify(turn)}`),
    ];
  }

  private unusedTurns(): Turn[] {
    return this.turns.filter((turn) => !this.requests.some((request) => request.turn === turn));
  }

  private turnFor(text: string): Turn | undefined {
    const holds = (part: string) => text.includes(part);
    return [...this.unusedTurns(), ...this.turns.filter(({ status }) => status)].find(
      ({ expect = [], absent = [] }) => expect.every(holds) && !absent.some(holds),
    );
  }
}

/** Every string in a JSON value, at any depth. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Object.values(value ?? {}).flatMap(stringsIn);
}

function outputToolOf({ tools }: ModelRequest['body']) {
  const last = tools?.at(-1)?.function;
  return last?.name.startsWith('final_result') ? last : undefined;
}

function contentOf(turn: Turn, request: ModelRequest['body']): string | undefined {
  if (turn.claim === undefined) return turn.text ?? JSON.stringify(turn.fields);
  const properties =
    (outputToolOf(request)?.parameters ?? request.response_format?.json_schema?.schema)?.properties ?? {};
  const verdict = Object.keys(properties).find((name) => properties[name].type === 'boolean');
  return JSON.stringify(verdict ? { [verdict]: turn.claim } : turn.claim);
}

function completion(turn: Turn, request: ModelRequest['body'], serial: number): object {
  const content = contentOf(turn, request);
  const output = turn.text === undefined && content !== undefined && outputToolOf(request);
  const tool = output ? { name: output.name, arguments: content } : turn.tool;
  const { usage = { prompt_tokens: 37, completion_tokens: 11, total_tokens: 48 } } = turn;
  const toolCalls = tool && [
    {
      id: `call_${serial}`,
      type: 'function',
      function: {
        ...tool,
        arguments: typeof tool.arguments === 'string' ? tool.arguments : JSON.stringify(tool.arguments),
      },
    },
  ];
  const message = { role: 'assistant', content: output ? null : (content ?? null), tool_calls: toolCalls };
  return {
    id: `chatcmpl-${serial}`,
    object: 'chat.completion',
    created: 0,
    model: request.model,
    choices: [{ index: 0, message, finish_reason: tool ? 'tool_calls' : 'stop' }],
    usage: usage ?? undefined,
  };
}
