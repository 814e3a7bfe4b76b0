/** Images, audio and PDFs in messages. The prompt's text holds a line for each, which gives way to its part. */
import type { Secrets } from '../../base/secrets';
import { type CallMedia, holdsSecret, mediaBudgets, NO_ROOM } from '../protocol/media';
import { type Json, type Message, partsOf, type Reply } from './request';

export interface Attachment {
  id: string;
  kind: 'image' | 'audio' | 'document';
  type: string;
  /** Text; or for native media, Base64 or a URL. */
  content: string;
  /** Present where it goes as a message part of its own. A URL has neither size nor digest. */
  native?: { size: number | null; sha256: string | null };
  /** By which the kernel finds the program's value again. */
  key?: string;
  /** Of speech that a model made. */
  transcript?: string;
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
    const { size, sha256 } = measured(part.data);
    result = result.replaceAll(`${part.data}"`, `[${size} bytes, sha256 ${sha256}]"`);
  }
  return result;
}

/** For the body of a reply that holds media, whose drafts and bare samples are in none of its messages. */
export function withoutBase64Runs(body: string): string {
  return body.replace(/[\w+/=]+/g, (run) => (run.length > 256 ? `[${run.length} characters of Base64]` : run));
}

function measured(base64: string): { size: number; sha256: string } {
  // Not imported above, where every launch would wait for it.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const bytes = Buffer.from(base64, 'base64');
  return { size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };
}

/** The image or speech in an assistant's turn. Its id is a label that tells contents apart, and stands for it in texts. */
export function madeIn(turn: Message[]): Attachment[] {
  const parts = partsOf(turn);
  return parts.flatMap((part) => {
    if (part.type !== 'file' || typeof part.data !== 'string') return [];
    const kind = part.mediaType.startsWith('audio/') ? 'audio' : 'image';
    const native = measured(part.data);
    const id = `<${kind} ${part.mediaType} · ${native.size} bytes · sha256 ${native.sha256.slice(0, 12)}>`;
    const words = kind === 'audio' && parts.map((each) => (each.type === 'text' ? each.text : '')).join('');
    return { id, kind, type: part.mediaType, content: part.data, native, transcript: words || undefined };
  });
}

/** Whether the bytes of what a model made hold a secret, as an image's metadata may. */
export function madeSecret({ messages }: Reply, secrets: Secrets): boolean {
  return madeIn(messages).some(({ content }) => holdsSecret(content, secrets));
}

/** For a call's record: the images and audio among `attached`, and what was `made` for the variable `name`. */
export function recordedMedia(attached: Attachment[], made: Attachment[] = [], name = ''): CallMedia[] | undefined {
  let room = mediaBudgets.callChars;
  const recorded = (role: CallMedia['role'], { id, type, content, native }: Attachment): CallMedia => {
    const facts = { role, name: role === 'answer' ? name : id, type };
    if (typeof native?.size !== 'number') return { ...facts, missing: 'it went as a URL' };
    if (content.length > room) return { ...facts, size: native.size, missing: NO_ROOM };
    room -= content.length;
    return { ...facts, size: native.size, base64: content };
  };
  const answers = made.map((each) => recorded('answer', each));
  const shown = attached.filter(({ kind }) => kind !== 'document').map((each) => recorded('prompt', each));
  return shown.length + answers.length > 0 ? [...shown, ...answers] : undefined;
}
