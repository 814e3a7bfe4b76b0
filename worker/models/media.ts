/** Images and PDFs in a user message. The prompt's text holds a line for each, which gives way to its part. */
import { type Json, type Message, partsOf } from './request';

export interface Attachment {
  id: string;
  kind: 'image' | 'document';
  type: string;
  /** Text; or for native media, Base64 or a URL. */
  content: string;
  /** Present where it goes as a message part of its own. A URL has neither size nor digest. */
  native?: { size: number | null; sha256: string | null };
}

export const openingTag = ({ kind, id, type }: Attachment): string => `<${kind} id="${id}" type="${type}">\n`;
export const closingTag = ({ kind }: Attachment): string => `\n</${kind}>\n`;
export const standIn = ({ kind, native }: Attachment): string =>
  `[the ${kind}, ${typeof native?.size === 'number' ? `${native.size} bytes` : 'by URL'}]`;

/** Media whose element a hook has edited away is still sent, before the rest of the text. */
export function userMessage(prompt: string, media: Attachment[]): Message {
  if (media.length === 0) return { role: 'user', content: prompt };
  const content: Exclude<Extract<Message, { role: 'user' }>['content'], string> = [];
  let rest = prompt;
  for (const each of media) {
    const element = openingTag(each) + standIn(each);
    if (!rest.includes(element)) rest = element + closingTag(each) + rest;
    const at = rest.indexOf(element);
    content.push(
      { type: 'text', text: rest.slice(0, at) + openingTag(each) },
      { type: 'file', data: each.content, mediaType: each.type },
    );
    rest = rest.slice(at + element.length);
  }
  return { role: 'user', content: rest ? [...content, { type: 'text', text: rest }] : content };
}

/** What a prompt hook is told. */
export function factsOf({ id, kind, type, native }: Attachment): Json {
  return { name: id, kind, media_type: type, ...native };
}

/** Puts a short description, which tells contents apart, wherever `text` holds the Base64 of these messages' media. */
export function withoutBytes(text: string, messages: Message[]): string {
  let result = text;
  for (const part of partsOf(messages)) {
    if (part.type !== 'file' || typeof part.data !== 'string' || part.data.includes(':')) continue;
    // Not imported above, where every launch would wait for it.
    const { createHash } = process.getBuiltinModule('node:crypto');
    const bytes = Buffer.from(part.data, 'base64');
    const description = `[${bytes.length} bytes, sha256 ${createHash('sha256').update(bytes).digest('hex')}]`;
    result = result.replaceAll(`${part.data}"`, `${description}"`);
  }
  return result;
}
