/** Groq and Cerebras check what the model wrote, and answer with HTTP 400 and that text if it does not fit. */
import { at, firstText, isRecord, parseJson } from '../../../base/json';
import { parseExactly, stringifyExactly } from '../exact-json';
import { type ModelRequest, plainAnswer, type Reply, RequestFailure } from '../request';
import type { Shaped } from './shaping';

/**
 * The reply that such a failure stands for, or undefined for any other failure. A tool call or a typed answer that can
 * be read is left to our own checks, which tell the model more exactly what is wrong. Anything else is rejected.
 */
export function failedReply({ model, schema }: ModelRequest, answer: string, shaped: Shaped): Reply | undefined {
  const body = parseJson(answer);
  const error = at(body, 'error') ?? body;
  const text = at(error, 'failed_generation');
  if (typeof text !== 'string') return undefined;
  if (text.startsWith('max completion tokens reached'))
    throw new RequestFailure(`${model} reached max_tokens before its answer was whole`);

  const written = parseJson(text) === undefined ? undefined : parseExactly(text);
  const [toolName, given] = [at(written, 'name'), at(written, 'arguments')];
  if (at(error, 'code') === 'tool_use_failed' && typeof toolName === 'string' && given !== undefined) {
    const input = typeof given === 'string' ? given : stringifyExactly(given);
    return shaped.replyFrom({ content: [{ type: 'tool-call', toolCallId: '', toolName, input }] });
  }
  if (schema && isRecord(written)) return shaped.replyFrom({ content: [{ type: 'text', text }] });
  const rejection = firstText(at(error, 'message')) ?? 'The provider could not read it';
  return { model, text, rejection, toolRequests: [], messages: text.trim() ? plainAnswer(text) : [] };
}
