/** A trace as a tree of spans under OpenTelemetry's GenAI conventions: the run, its calls, their requests and tools. */
import { type Attributes, SpanKind } from '@opentelemetry/api';
import { splitModelId } from '../../base/providers';
import type { AttemptRecord, CallRecord, ToolCallRecord } from '../../worker/protocol/calls';
import type { TraceFile } from '../../worker/protocol/trace/reader';
import { fileNameOf } from './files';
import { outcomeOf } from './outcome';

export interface RunSpan {
  /** Its place in the tree, such as `run/3/tool 0`. */
  key: string;
  name: string;
  kind?: SpanKind;
  /** Since the run began. */
  startedMs: number;
  endedMs: number;
  attributes: Attributes;
  /** The attributes that hold the program's or the model's texts. So do the messages of errors. */
  content?: Attributes;
  error?: { type: string; message: string };
  exceptions?: { type: string; message: string; traceback: string }[];
}

interface Message {
  role: 'user' | 'assistant' | 'tool';
  parts: object[];
}

/** The prefixes for which the conventions have another name. The first that fits wins. */
const PROVIDER_NAMES: [RegExp, string][] = [
  [/^(gateway\/)?openai|^gateway\/(chat|responses)$/, 'openai'],
  [/^azure/, 'azure.ai.openai'],
  [/bedrock$|converse$/, 'aws.bedrock'],
  [/google-cloud$|^gateway\/google$/, 'gcp.vertex_ai'],
  [/^google/, 'gcp.gemini'],
  [/^mistral/, 'mistral_ai'],
  [/^xai$/, 'x_ai'],
];
/** The conventions' type for an error that has none. */
const OTHER_ERROR = '_OTHER';
const UNFINISHED = { type: 'unfinished', message: 'The trace ends before this did.' };
/** Each request repeats the messages before it. A call of ours has fewer, but a trace may come from anywhere. */
const REPEATED_MESSAGES = 200;

/** A receiver drops JSON in which half a surrogate pair is escaped. */
const jsonText = (data: unknown): string =>
  JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? value.toWellFormed() : value));

const textParts = (content: string | undefined, type = 'text'): object[] => (content ? [{ type, content }] : []);
const said = (role: Message['role'], text: string | undefined): Message => ({ role, parts: textParts(text) });

/** The run's own span comes last, since a killed run has no end but that of its calls. */
export function* runSpansOf(trace: TraceFile): Iterable<RunSpan> {
  let endedMs = trace.ending?.durationMs ?? 0;
  for (const call of trace.calls()) {
    const spans = callSpansOf(call, trace.ending?.durationMs ?? 0);
    endedMs = Math.max(endedMs, spans[0].endedMs);
    yield* spans;
  }
  const name = fileNameOf(trace.run.program);
  const { words, hasFailed, errors } = outcomeOf(trace);
  const { type = OTHER_ERROR, message = words } = errors.at(-1) ?? {};
  yield {
    key: 'run',
    name: `invoke_workflow ${name}`,
    startedMs: 0,
    endedMs,
    attributes: {
      'gen_ai.operation.name': 'invoke_workflow',
      'gen_ai.workflow.name': name,
      'process.exit.code': trace.ending?.exitCode,
    },
    error: hasFailed ? { type, message } : trace.ending ? undefined : UNFINISHED,
    exceptions: errors,
  };
}

/** The call's own span comes first. */
function callSpansOf(call: CallRecord, runEndMs: number): [RunSpan, ...RunSpan[]] {
  const { id, kind, captures, state, prompt, answer, cut, error, startedMs = runEndMs } = call;
  const key = `run/${id}`;
  const steps = [...requestSpansOf(call, runEndMs), ...call.tools.map((tool, at) => toolSpanOf(tool, at, runEndMs))];
  const name = captures.join(', ') || kind;
  const answered = [{ ...said('assistant', answer), finish_reason: cut ? 'length' : 'stop' }];
  const own: RunSpan = {
    key,
    name: `invoke_agent ${name}`,
    startedMs,
    endedMs: steps.reduce((last, { endedMs }) => Math.max(last, endedMs), startedMs),
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': name,
      ...modelOf(call.model),
      'code.file.path': call.path,
      'code.line.number': call.line,
      'kedi.call.id': id,
      'kedi.call.kind': kind,
      'kedi.lane': call.lane,
      'kedi.changed_in_debugger': call.changes?.map(({ what }) => what),
    },
    content: {
      'gen_ai.input.messages': prompt && jsonText([said('user', prompt)]),
      'gen_ai.output.messages': answer && jsonText(answered),
    },
    error: state === 'done' ? undefined : state === 'failed' ? { type: OTHER_ERROR, message: error ?? '' } : UNFINISHED,
  };
  return [own, ...steps.map((step) => ({ ...step, key: `${key}/${step.key}` }))];
}

function requestSpansOf(call: CallRecord, runEndMs: number): RunSpan[] {
  const { model, sentMs, system, schema } = call;
  const attempts = [...call.attempts];
  if (sentMs !== undefined)
    attempts.push({ model, source: 'live', startedMs: sentMs, durationMs: Math.max(0, runEndMs - sentMs) });
  const later: Message[] = [];
  let nextTool = 0;
  return attempts.map((attempt, at) => {
    const { startedMs, durationMs, reasoning, answer, errors, cut, status } = attempt;
    // A request has asked for the tools that begin before the next one does.
    const firstTool = nextTool;
    while ((call.tools[nextTool]?.startedMs ?? Infinity) < (attempts[at + 1]?.startedMs ?? Infinity)) nextTool++;
    const tools = call.tools.slice(firstTool, nextTool).filter(({ parent }) => parent === undefined);
    const asks = tools.map(({ id, name, arguments: given }) => ({ type: 'tool_call', id, name, arguments: given }));
    const reply: Message = { role: 'assistant', parts: [...textParts(answer), ...asks] };
    const hasReply = answer !== undefined || asks.length > 0;
    const reason = cut ? 'length' : asks.length > 0 ? 'tool_call' : 'stop';
    const input = [said('user', call.prompt), ...later.slice(-REPEATED_MESSAGES)];
    const output = { ...reply, parts: [...textParts(reasoning, 'reasoning'), ...reply.parts], finish_reason: reason };

    const results = tools.map(({ id, result, error }) => ({
      type: 'tool_call_response',
      id,
      response: result ?? error ?? null,
    }));
    const isRejected = errors !== undefined && hasReply && !cut;
    if (results.length > 0) later.push(reply, { role: 'tool', parts: results });
    else if (isRejected) later.push(reply, said('user', errors.join('\n')));

    const failure = status !== undefined && status >= 300 ? String(status) : OTHER_ERROR;
    const type = isRejected ? 'rejected' : attempt.route?.hasTimedOut ? 'timeout' : failure;
    const model = modelOf(attempt.model);
    return {
      key: `request ${at}`,
      name: `chat ${model['gen_ai.request.model']}`,
      kind: attempt.source === 'live' ? SpanKind.CLIENT : SpanKind.INTERNAL,
      startedMs,
      endedMs: startedMs + durationMs,
      attributes: {
        'gen_ai.operation.name': 'chat',
        ...model,
        'gen_ai.output.type': schema ? 'json' : 'text',
        'gen_ai.response.finish_reasons': hasReply ? [reason] : undefined,
        ...(attempt.source === 'live' ? liveFactsOf(attempt) : { 'kedi.replayed': true }),
      },
      content: {
        'gen_ai.system_instructions': system && jsonText(textParts(system)),
        'gen_ai.input.messages': jsonText(input),
        'gen_ai.output.messages': hasReply ? jsonText([output]) : undefined,
      },
      error: at === call.attempts.length ? UNFINISHED : errors && { type, message: errors.join('\n') },
    };
  });
}

/** A replayed request has none of these: receivers would count its tokens as a cost. */
function liveFactsOf({ usage = {}, route }: AttemptRecord): Attributes {
  const url = route && URL.canParse(route.url) ? new URL(route.url) : undefined;
  return {
    'server.address': url?.hostname,
    'server.port': url && Number(url.port || (url.protocol === 'https:' ? 443 : 80)),
    'gen_ai.usage.input_tokens': usage.input_tokens,
    'gen_ai.usage.output_tokens': usage.output_tokens,
    'gen_ai.usage.cache_read.input_tokens': usage.cache_read_tokens,
    'gen_ai.usage.cache_creation.input_tokens': usage.cache_write_tokens,
    'gen_ai.usage.reasoning.output_tokens': usage.reasoning_tokens,
  };
}

function toolSpanOf(tool: ToolCallRecord, at: number, runEndMs: number): RunSpan {
  const { id, name, edits, approval, result, error, startedMs, durationMs } = tool;
  const failure = error === undefined ? undefined : { type: OTHER_ERROR, message: error };
  return {
    key: `tool ${at}`,
    name: `execute_tool ${name}`,
    startedMs,
    endedMs: durationMs === undefined ? Math.max(startedMs, runEndMs) : startedMs + durationMs,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': id,
      'kedi.tool.approval': approval?.decision,
    },
    content: {
      'gen_ai.tool.call.arguments': jsonText((edits?.at(-1) ?? tool).arguments),
      'gen_ai.tool.call.result': result,
    },
    error: durationMs === undefined ? UNFINISHED : failure,
  };
}

function modelOf(id: string): Record<'gen_ai.provider.name' | 'gen_ai.request.model', string> {
  const { prefix = 'unknown', name = id } = splitModelId(id) ?? {};
  const provider = PROVIDER_NAMES.find(([prefixes]) => prefixes.test(prefix))?.[1] ?? prefix.replace('gateway/', '');
  return { 'gen_ai.provider.name': provider, 'gen_ai.request.model': name };
}
