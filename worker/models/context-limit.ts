/** Refuses a request that would not fit the model's context, before it is paid for. */
import { KediError } from '../errors';
import type { Message, ModelRequest } from './request';

const USABLE_CONTEXT = 0.85;
const RESERVED_TOKENS = 16_384;

/** Kedi counts a token for each byte. */
export function requireRoom({ messages, tools }: ModelRequest, contextLimit: number): void {
  const allowed = Math.floor(contextLimit * USABLE_CONTEXT) - RESERVED_TOKENS;
  const texts = [...messages.flatMap(textsOf), ...tools.map((tool) => JSON.stringify(tool))];
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (bytes <= allowed) return;
  throw new KediError(
    'ModelError',
    `the prompt, history and tools come to ${bytes} bytes, over the ${allowed} that fit; shorten them or raise context_limit in > settings:`,
  );
}

/** Media does not count. */
function textsOf({ content }: Message): string[] {
  if (typeof content === 'string') return [content];
  return content.flatMap((part) => {
    if (part.type === 'image' || part.type === 'file') return [];
    return part.type === 'text' ? part.text : JSON.stringify(part);
  });
}
