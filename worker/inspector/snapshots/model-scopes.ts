/** The scopes that show a model call at each of its boundaries. */
import { VALUE_MARKER } from '../../../base/secrets';
import { isSensitiveName } from '../../../base/sensitive-names';
import type { ModelCall } from '../../models/call';
import { CREDENTIAL_SETTINGS, type Json, type Wire } from '../../models/request';
import { totalUsage } from '../../protocol/calls';
import type { ModelBoundary } from '../../protocol/messages';
import { redactedAnswer } from '../../protocol/shown-text';
import type { Shown } from './describing';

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
    history: plan.history.flat() as Json[],
    settings: { ...Object.fromEntries(settings), effort: plan.effort },
    output_schema: plan.format.schema ?? null,
    tools: plan.agent.definitions as unknown as Json[],
  };
  const given = call.given && redactedAnswer(call.given.text, record.captures);
  if (boundary === 'model_input') return { model_input: { ...input, answer: given ?? null } };

  const { attempts, captures, model, prompt = null } = record;
  const answers = attempts.map(({ answer }) => answer && redactedAnswer(answer, captures));
  const firstHidden = attempts.findIndex(({ answer }, at) => answer !== answers[at]);
  // Such an answer is also inside the provider's own wrapping, and a repair sends it back.
  const wireOf = (at: number): Wire | undefined =>
    firstHidden < 0 || at < firstHidden
      ? wires[at]
      : { ...wires[at], ...(at > firstHidden && wires[at]?.body && { body: VALUE_MARKER }), answer: VALUE_MARKER };
  const request = {
    prompt,
    instructions: plan.system ?? null,
    model,
    tools: plan.agent.definitions.map(({ name }) => name),
    attempts: attempts.map(({ model, source, errors }, at) => ({ model, source, ...wireOf(at), errors })),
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
      result: record.kind === 'raw' && captures.some(isSensitiveName) ? VALUE_MARKER : result,
      answer: given,
    },
    request,
    usage,
  };
}
