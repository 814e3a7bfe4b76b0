/** Decides from how a reply ended whether it holds an answer. */
import { at, firstText, recordsIn } from '../../../base/json';
import { counted } from '../../protocol/calls';
import { type ModelRequest, type Reply, UnusableReply } from '../request';
import { causeIn, statusIn } from './failure';

/** Servers have many words for a good ending, such as `eos` and `COMPLETE`, so the bad ones are listed. */
const ENDINGS = {
  atTokenLimit: /^(length|max_(output_|completion_)?tokens|token_limit)$/i,
  atOtherLimit: /^(model_length|model_context_window_exceeded|continuation|error_limit)$/i,
  broken:
    /malformed|unexpected|too_many|missing|^error$|insufficient|^abort|cancel|time_?(out|limit)|failed|_error$|^(other|language|no_image|pause_turn|incomplete|in_progress|queued)$/i,
  withheld: /filter|safety|refusal|recitation|blocklist|prohibited|spii|guardrail|toxic|sensitive|armor/i,
};

/** Counts leave out some hidden tokens, so only an answer that ends well short of `max_tokens` met another limit. */
const UNCOUNTED_TOKENS = 1024;

/** Gives the reply, marked if it is cut, or throws an `UnusableReply`. `body` is as the server sent it. */
export function wholeReply(request: ModelRequest, reply: Reply, body: unknown): Reply {
  const { model } = request;
  const choice = at(body, 'choices', 0);
  const reasons = reasonsIn(body);
  const ended = (kind: keyof typeof ENDINGS): string | undefined => reasons.find((each) => ENDINGS[kind].test(each));
  const hasAnswer = reply.text.trim() !== '' || reply.toolRequests.length > 0;

  const refusal = refusalIn(body);
  if (refusal) throw new UnusableReply(`${model} refused to answer: ${refusal}`, reply);
  const failed = [choice, body].find((each) => causeIn(at(each, 'error')));
  const broken = ended('broken');
  if (failed || broken) {
    const cause = causeIn(at(failed, 'error')) ?? causeIn(at(body, 'candidates', 0, 'finishMessage'));
    const words = [broken === 'error' ? undefined : broken, cause].filter(Boolean).join(': ');
    throw new UnusableReply(
      `${model} broke off its answer${words ? `: ${words}` : ' with an error'}`,
      reply,
      statusIn(failed),
    );
  }
  if (ended('withheld')) throw new UnusableReply(`${model} withheld its answer: ${ended('withheld')}`, reply);
  if (ended('atOtherLimit') ?? ended('atTokenLimit')) {
    const cut: Reply = { ...reply, cut: true };
    const own = ownLimit(request);
    const spent = spentTokens(reply, body);
    const isOwn = own !== undefined && !ended('atOtherLimit') && (!spent || spent >= 0.9 * own - UNCOUNTED_TOKENS);
    if (isOwn && hasAnswer && !request.schema && reply.toolRequests.length === 0) return cut;
    throw new UnusableReply(cutMessage(reply, hasAnswer, own, isOwn, ended('atOtherLimit')), cut);
  }
  if (hasAnswer) return reply;
  const facts = [reasons[0] && `it ended with ${reasons[0]}`, reasoningSpent(reply), causeIn(at(body, 'base_resp'))];
  const known = facts.filter(Boolean).join('; ');
  const advice = reasoningSpent(reply) ? '. If reasoning used up the limit, raise max_tokens or lower the effort' : '';
  throw new UnusableReply(`${model} gave an empty answer${known && ` (${known})`}${advice}`, reply);
}

/** In the provider's own words. OpenRouter gives those of the model's provider beside its own. */
function reasonsIn(body: unknown): string[] {
  const incomplete = at(body, 'incomplete_details', 'reason');
  return [
    at(body, 'choices', 0, 'native_finish_reason'),
    at(body, 'choices', 0, 'finish_reason'),
    at(body, 'candidates', 0, 'finishReason'),
    ...['stop_reason', 'stopReason', 'finish_reason'].map((name) => at(body, name)),
    incomplete,
    // Responses: an unknown reason leaves the status to speak.
    /^(max_output_tokens|max_tokens|length|content_filter)$/.test(firstText(incomplete) ?? '')
      ? undefined
      : at(body, 'status'),
  ].flatMap((reason) => firstText(reason) ?? []);
}

function refusalIn(body: unknown): string | undefined {
  const messages = [...recordsIn(at(body, 'choices', 0, 'message')), ...recordsIn(at(body, 'output'))];
  const holders = messages.flatMap((message) => [message, ...recordsIn(message.content)]);
  return firstText(at(body, 'promptFeedback', 'blockReason'), ...holders.map(({ refusal }) => refusal));
}

function ownLimit({ settings: { max_tokens, extra_body } }: ModelRequest): number | undefined {
  const extras = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'].map((name) => at(extra_body, name));
  const limits = [...extras, at(extra_body, 'generationConfig', 'maxOutputTokens'), max_tokens];
  return limits.find((limit) => typeof limit === 'number');
}

/** Some servers count reasoning only in the total. */
function spentTokens({ usage = {} }: Reply, body: unknown): number {
  const total = Number(at(body, 'usage', 'total_tokens')) || 0;
  return Math.max(usage.output_tokens ?? 0, total - (usage.input_tokens ?? total));
}

function reasoningSpent({ usage, reasoning }: Reply): string | undefined {
  if (usage?.reasoning_tokens) return `${counted(usage.reasoning_tokens, 'reasoning token')} spent`;
  return reasoning && 'reasoning tokens spent, but not counted apart';
}

function cutMessage(reply: Reply, hasAnswer: boolean, own: number | undefined, isOwn: boolean, other?: string): string {
  const { model, usage = {} } = reply;
  const foreign = own === undefined ? 'max_tokens is not set' : `not the max_tokens of ${own}`;
  const limit = isOwn ? `max_tokens (${own})` : `${other ?? "the provider's token limit"} (${foreign})`;
  const costs = [
    usage.output_tokens !== undefined && counted(usage.output_tokens, 'output token'),
    reasoningSpent(reply) ?? (usage.reasoning_tokens === 0 ? '0 reasoning tokens' : 'no reasoning tokens reported'),
  ];
  const room = isOwn
    ? 'Raise max_tokens'
    : own === undefined && !other
      ? 'Set a higher max_tokens'
      : 'Shorten the prompt or the answer';
  const advice = reasoningSpent(reply) ? `${room}, or lower the effort` : room;
  return `${model} was cut off at ${limit} before ${hasAnswer ? 'its answer was whole' : 'it answered'}: ${costs.filter(Boolean).join(', ')}. ${advice}`;
}
