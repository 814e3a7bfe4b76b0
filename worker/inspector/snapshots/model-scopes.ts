/** The scopes that show a model call at each of its boundaries, and the frame that shows one of its tools. */
import { parseJson } from '../../../base/json';
import { Secrets, VALUE_MARKER } from '../../../base/secrets';
import { sensitivityOf } from '../../../base/sensitivity';
import { Activation, Binding, Scope, type Site } from '../../interpreter/state';
import { asCovered, hiddenValues } from '../../models/agent/hidden-parts';
import type { Tool, ToolArguments } from '../../models/agent/tool';
import type { ModelCall } from '../../models/call';
import { CREDENTIAL_SETTINGS, type Json, type Wire } from '../../models/request';
import { totalUsage } from '../../protocol/calls';
import type { ModelBoundary } from '../../protocol/messages';
import { hiddenInAnswer, redactedAnswer, redactedCode, redactedReasoning } from '../../protocol/shown-text';
import { Renamed, type Shown } from './describing';

/** By name. */
export type ModelScopes = Record<string, Record<string, Shown | undefined> | undefined>;

export function modelScopes(call: ModelCall, boundary: ModelBoundary): ModelScopes {
  const { record, plan, wires, values } = call;
  const settings = Object.entries(plan.settings).filter(([name]) => !CREDENTIAL_SETTINGS.includes(name));
  const input = {
    rendered_input: plan.prompt,
    model: plan.models[0],
    fallback: plan.models.length > 1 ? plan.models.slice(1) : undefined,
    system: plan.system ?? null,
    history: JSON.parse(withRedactedTexts(JSON.stringify(plan.history.flat()))) as Json[],
    settings: { ...Object.fromEntries(settings), effort: plan.effort },
    output_schema: plan.format.schema ?? null,
    tools: plan.agent.definitions as unknown as Json[],
  };
  const given = call.given && redactedAnswer(call.given.text, record.captures);
  if (boundary === 'model_input') return { model_input: { ...input, answer: given ?? null } };

  const { attempts, captures, model, prompt = null } = record;
  const answers = attempts.map(({ answer }) => answer && redactedAnswer(answer, captures));
  const hidden = attempts.map(({ answer = '' }) =>
    hiddenInAnswer(answer, captures).map((span) => answer.slice(...span).replace(/^"|"$/g, '')),
  );
  // Some providers have a tool's arguments as objects, which only their values tell from a schema.
  const passed = new Secrets(hiddenValues(JSON.stringify([plan.history, record.tools.map((each) => each.arguments)])));
  const shown = (body: string | undefined, parts: string[]): string | undefined => {
    const text = body && withRedactedTexts(without(body, parts) ?? '');
    return text && passed.count > 0 ? passed.mask(text) : text;
  };
  // What an answer hides is also inside the provider's own wrapping, and a repair sends it back.
  const wireOf = (at: number): Pick<Wire, 'status' | 'body' | 'answer'> => ({
    status: wires[at]?.status,
    body: shown(wires[at]?.body, hidden.slice(0, at).flat()),
    answer: shown(wires[at]?.answer, hidden[at] ?? []),
  });
  const reasoning = redactedReasoning(record);
  const request = {
    prompt,
    instructions: plan.system ?? null,
    model,
    tools: plan.agent.definitions.map(({ name }) => name),
    attempts: attempts.map(({ model, source, compaction, errors }, at) => ({
      model,
      source,
      ...wireOf(at),
      compaction: compaction && redactedAnswer(compaction, []),
      reasoning: reasoning[at],
      errors,
    })),
  };
  const tokens = totalUsage(attempts);
  const time_ms = Math.round(attempts.reduce((sum, { durationMs }) => sum + durationMs, 0));
  const usage = tokens && { requests: attempts.length, tool_calls: record.tools.length, ...tokens, time_ms };
  if (boundary === 'model_rejected') {
    const rejected = { answer: given ?? answers.at(-1), errors: call.given ? [] : attempts.at(-1)?.errors };
    return { model_input: input, model_rejected: rejected, request, usage };
  }
  const result =
    record.kind === 'template' ? Object.fromEntries(captures.map((name, at) => [name, values[at]])) : values[0];
  // The call's own name for the answer counts as well as the scope's.
  return {
    model_input: input,
    model_result: {
      result:
        record.kind === 'raw' && result !== undefined ? new Renamed(result, sensitivityOf(captures[0] ?? '')) : result,
      answer: given,
      reasoning: reasoning.at(-1),
      cut: record.cut,
    },
    request,
    usage,
  };
}

/** A string of a body, with the name before it if it is a snippet. A greedy pattern would overflow on a long one. */
const STRING = /("code":\s*)?("[^]*?(?:(?<!\\)(?:\\\\)*"|$))/g;

/** A body carries tools' arguments and results, snippets and summaries as strings. Arguments may be JSON again. */
function withRedactedTexts(body: string): string {
  return body.replace(STRING, (whole, label: string | undefined, literal: string) => {
    const text = parseJson(literal);
    if (typeof text !== 'string') return whole;
    const own = label ? redactedCode(text) : asCovered(text);
    const shown = redactedAnswer(own.startsWith('{') ? withRedactedTexts(own) : own, []);
    return shown === text ? whole : (label ?? '') + JSON.stringify(shown);
  });
}

/** A part that cannot be found is written in some other way, and then the whole text is hidden. */
function without(text: string | undefined, parts: string[]): string | undefined {
  if (text === undefined || parts.length === 0) return text;
  const isFound = parts.every((part) => new Secrets([part]).findKnown(text).length > 0);
  return isFound ? new Secrets(parts).mask(text) : VALUE_MARKER;
}

/** A frame for a tool that is about to be called: at its definition if it has one, with its arguments as locals. */
export function toolSite(model: Site, name: string, tool?: Tool, given?: ToolArguments): Site {
  const { lane, scope: around } = model;
  const module = around.modules.get(tool?.place?.path ?? '');
  const activation = new Activation(name, module ?? around.activation.module, undefined, model);
  const scope = new Scope(around.chain().at(-1), activation, around.configuration);
  for (const [parameter, value] of given?.values ?? []) {
    const isCode = tool?.runsCode && parameter === 'code' && typeof value === 'string';
    scope.variables.set(parameter, new Binding(isCode ? redactedCode(value) : value));
  }
  return { lane, scope, at: (module && tool?.place) ?? model.at };
}
