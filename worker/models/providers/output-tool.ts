/**
 * Asks for a typed answer through a tool, where the model cannot be given the schema itself. The rest of the worker
 * sees a request with a schema and a reply with text, so recordings, budgets and hooks never meet the tool.
 */
import type { LanguageModelV3Content, LanguageModelV3ToolCall } from '@ai-sdk/provider';
import type { Message, ModelRequest } from '../request';
import { withoutThoughts } from './answer-text';
import { isClosedSchema } from './closed-schema';
import type { Call } from './dialect';
import { argumentsOf } from './prompt';
import type { Settings } from './settings';
import { noteOf, ownerOf, withNote } from './signatures';

const NAME = 'final_result';
const DESCRIPTION = 'Gives your final answer, which ends your turn. Call it alone, once you need no other tool.';

type Asking = Omit<Call, 'fetch'>;

export interface Structure {
  request: ModelRequest;
  settings: Settings;
  /** The name of the output tool, if the request has one. */
  outputTool?: string;
}

export function structureOf(call: Asking): Structure {
  const { request, endpoint, settings, effort } = call;
  const { schema, system } = request;
  let name = NAME;
  for (let number = 2; request.tools.some((tool) => tool.name === name); number++) name = `${NAME}_${number}`;
  const messages = request.messages.flatMap((message) => asItWasSigned(message, name, ownerOf(endpoint)));
  if (!schema || takesSchema(call)) return { request: { ...request, messages }, settings };

  const { traits } = endpoint;
  const tools = settings.tool_choice === 'none' ? [] : request.tools;
  const reasons = effort !== undefined && effort !== 'none';
  const isForced =
    settings.tool_choice !== 'auto' && traits.takesForcedTool && (!reasons || traits.takesForcedToolWithEffort);
  const rule = `Give your final answer by calling the tool ${name}.`;
  return {
    request: {
      ...request,
      messages,
      system: isForced ? system : [system, rule].filter(Boolean).join('\n\n'),
      schema: undefined,
      tools: [...tools, { name, description: DESCRIPTION, parameters: schema }],
    },
    settings: { ...settings, tool_choice: isForced ? 'required' : 'auto' },
    outputTool: name,
  };
}

function takesSchema({ request: { schema = {}, tools }, endpoint: { traits }, settings }: Asking): boolean {
  if (!traits.hasSchemaOutput || (traits.needsClosedSchema && !isClosedSchema(schema))) return false;
  // A model that must call a tool in every reply can answer only through one.
  return tools.length === 0 || (traits.takesSchemaWithTools && settings.tool_choice !== 'required');
}

/**
 * Turns a call of the output tool into the answer's text. Beside calls of other tools it is left out, since it was
 * written without their results. A reply without one stays as it is, and its text is judged.
 */
export function withAnswerAsText(
  content: LanguageModelV3Content[],
  outputTool: string | undefined,
  owner: string,
): LanguageModelV3Content[] {
  const calls = content.filter((part) => part.type === 'tool-call');
  const answer = calls.find(({ toolName }) => toolName === outputTool);
  if (!answer) return content;
  const other = calls.find(({ toolName }) => toolName !== outputTool);
  if (!other) return [...reasoningOf(content), textOf(answer, owner)];
  // Gemini signs only the first of a reply's calls, and wants that signature on the first that comes back.
  const providerMetadata = other.providerMetadata ?? answer.providerMetadata;
  return content
    .filter((part) => part.type !== 'tool-call' || part.toolName !== outputTool)
    .map((part) => (part === other ? { ...other, providerMetadata } : part));
}

/** A `<think>` block stays a text, which `replyOf` takes off the answer. */
function reasoningOf(content: LanguageModelV3Content[]): LanguageModelV3Content[] {
  const { thoughts } = withoutThoughts(content.map((part) => (part.type === 'text' ? part.text : '')).join(''), false);
  const blocks = thoughts.map((thought) => ({ type: 'text' as const, text: `<think>${thought}</think>` }));
  return [...content.filter(({ type }) => type === 'reasoning'), ...blocks];
}

function textOf(call: LanguageModelV3ToolCall, owner: string): LanguageModelV3Content {
  const { input, toolCallId, providerMetadata } = call;
  const text = input.trim() ? input : '{}';
  if (!providerMetadata) return { type: 'text', text };
  // Under its provider's name, the call's metadata would be read as that of a text.
  const note = { owner, answerCall: { id: toolCallId, options: providerMetadata } };
  return { type: 'text', text, providerMetadata: withNote(undefined, note) };
}

/** An answer whose call was signed goes back to that model as the call, and so needs a result. */
function asItWasSigned(message: Message, toolName: string, owner: string): Message[] {
  if (message.role !== 'assistant' || typeof message.content === 'string') return [message];
  const answer = message.content.find((part) => part.type === 'text');
  const call = noteOf(answer?.providerOptions, owner)?.answerCall;
  if (!answer || !call) return [message];
  const named = { toolCallId: call.id, toolName };
  const content = message.content.map((part) =>
    part === answer
      ? { type: 'tool-call' as const, ...named, input: argumentsOf(answer.text), providerOptions: call.options }
      : part,
  );
  return [
    { ...message, content },
    { role: 'tool', content: [{ type: 'tool-result', ...named, output: { type: 'text', value: 'Received.' } }] },
  ];
}
