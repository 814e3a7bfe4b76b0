/** Puts a call's last request together again, with what the user wants changed. */
import * as z from 'zod/mini';
import { parseJson } from '../../../base/json';
import { splitModelId } from '../../../base/providers';
import type { CallRecord } from '../../protocol/calls';
import type { SampleJob } from '../../protocol/samples';
import { userMessage } from '../media';
import { type Message, ModelError, type ModelRequest } from '../request';
import { type RequestParts, withoutServer } from './last-request';

const object = z.record(z.string(), z.json());
const optionsSchema = z.object({
  effort: z.optional(z.string()),
  settings: object,
  tools: z.array(z.object({ name: z.string(), description: z.string(), parameters: object })),
});

export function requestOf(job: SampleJob): ModelRequest {
  const { call, rest, model = call.model, prompt = call.prompt ?? '', instructions = call.system } = job;
  const { settings, effort, tools, earlier, media, later } = rest ? (JSON.parse(rest) as RequestParts) : partsIn(call);
  const isSameProvider = splitModelId(model)?.prefix === splitModelId(call.model)?.prefix;
  return {
    model,
    system: instructions || undefined,
    messages: [...earlier, userMessage(prompt, media), ...later],
    schema: call.schema === undefined ? undefined : read(object, call.schema),
    tools,
    effort: job.effort ?? effort,
    settings: isSameProvider ? settings : withoutServer(settings),
  };
}

/** The record may come from anyone's trace, so it has no say in where the request goes. */
function partsIn(call: CallRecord): RequestParts {
  const { effort, settings = {}, tools = [] } = call.request ? read(optionsSchema, call.request.options) : {};
  return { effort, settings: withoutServer(settings), tools, earlier: [], media: [], later: toolRounds(call) };
}

/** The tools that ran between one request and the next are a round. Those after the last request were never sent. */
function toolRounds({ attempts, tools }: CallRecord): Message[] {
  return attempts.slice(1).flatMap(({ startedMs: end }, at): Message[] => {
    const start = attempts[at]?.startedMs ?? 0;
    const round = tools.filter(({ startedMs }) => start <= startedMs && startedMs < end);
    if (round.length === 0) return [];
    const asked = round.map(({ id, name, arguments: input }) => {
      return { type: 'tool-call', toolCallId: id, toolName: name, input } as const;
    });
    const results = round.map(({ id, name, result, error }) => {
      const output = { type: error === undefined ? 'text' : 'error-text', value: error ?? result ?? '' } as const;
      return { type: 'tool-result', toolCallId: id, toolName: name, output } as const;
    });
    return [
      { role: 'assistant', content: asked },
      { role: 'tool', content: results },
    ];
  });
}

function read<Schema extends z.ZodMiniType>(schema: Schema, text: string): z.output<Schema> {
  const { data, success } = schema.safeParse(parseJson(text));
  if (!success) throw new ModelError('its record does not hold a whole request');
  return data;
}
