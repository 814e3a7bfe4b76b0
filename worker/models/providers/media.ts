/** Who takes audio, and the image or speech in a reply. */
import type { LanguageModelV3Content } from '@ai-sdk/provider';
import { at, firstText, recordsIn } from '../../../base/json';
import { cannotMake, makerOf } from '../media-output';
import { type Message, ModelError, type ModelRequest, partsOf } from '../request';
import type { Call } from './dialect';

export type MadeFile = Extract<LanguageModelV3Content, { type: 'file' }> & { data: string };

const CHAT_AUDIO = ['audio/wav', 'audio/mpeg'];
const PCM_RATE = 24_000;

/** Refuses, before it is paid for, what the model cannot hear or make. */
export function requireMediaSupport(call: Omit<Call, 'fetch'>): void {
  const { model, messages } = call.request;
  const output = call.settings.output_media;
  if (output && makerOf(model)?.output !== output) throw new ModelError(cannotMake(model, output));
  for (const part of partsOf(messages)) {
    if (part.type !== 'file' || !part.mediaType.startsWith('audio/')) continue;
    const heard = audioTypesOf(call);
    if (heard === 'all' || heard.includes(part.mediaType)) continue;
    const taken = heard.length > 0 ? `only WAV and MP3 audio, not ${part.mediaType}` : 'no audio';
    throw new ModelError(`the model '${model}' takes ${taken}`);
  }
}

function audioTypesOf({ endpoint: { provider, name } }: Omit<Call, 'fetch'>): string[] | 'all' {
  const { format, sdk, responses } = provider;
  if (format === 'google' || format === 'vertex' || sdk === 'openrouter') return 'all';
  const isChat = format === 'openai' ? responses !== 'always' : format === 'compatible' && !sdk;
  return isChat && !/^(gpt-|o\d)(?!.*audio)/.test(name) ? CHAT_AUDIO : [];
}

/** Only Gemini takes an image in its own turn. For the others, one that a model drew goes as the user's. */
export function withDrawingsAttached({ request, endpoint }: Omit<Call, 'fetch'>): ModelRequest {
  if (endpoint.provider.format === 'google' || endpoint.provider.format === 'vertex') return request;
  const messages = request.messages.flatMap((message): Message[] => {
    if (message.role !== 'assistant' || typeof message.content === 'string') return [message];
    const files = message.content.filter((part) => part.type === 'file');
    if (files.length === 0) return [message];
    const rest = message.content.filter((part) => part.type !== 'file');
    const hasWords = rest.some((part) => part.type === 'text');
    return [
      { ...message, content: hasWords ? rest : [...rest, { type: 'text', text: 'I made an image.' }] },
      { role: 'user', content: [{ type: 'text', text: 'The image that you made:' }, ...files] },
    ];
  });
  return { ...request, messages };
}

/** The last file of the kind that was asked for. The drafts that Gemini draws as it thinks are no answer. */
export function madeFile(output: string, content: LanguageModelV3Content[], body: unknown): MadeFile | undefined {
  const drawn = recordsIn(at(body, 'output')).filter(({ type }) => type === 'image_generation_call');
  const files = [
    ...content.filter((part) => part.type === 'file'),
    ...drawn.map((call) => fileOf(`image/${firstText(call.output_format) ?? 'png'}`, call.result)),
    fileOf('audio/wav', at(body, 'choices', 0, 'message', 'audio', 'data')),
  ];
  const file = files.findLast(
    (each): each is MadeFile =>
      typeof each.data === 'string' &&
      each.data !== '' &&
      each.mediaType.startsWith(`${output}/`) &&
      !Object.values(each.providerMetadata ?? {}).some(({ thought }) => thought),
  );
  return file && /^audio\/(l16|pcm)/i.test(file.mediaType) ? asWav(file) : file;
}

function fileOf(mediaType: string, data: unknown): MadeFile {
  return { type: 'file', mediaType, data: firstText(data) ?? '' };
}

/** Gemini speaks in bare samples: 16 bits, little-endian, one channel. */
function asWav({ mediaType, data }: MadeFile): MadeFile {
  const samples = Buffer.from(data, 'base64');
  const rate = Number(/rate=(\d{4,6})\b/.exec(mediaType)?.[1] ?? PCM_RATE);
  const header = Buffer.from('RIFF....WAVEfmt ....................data....');
  header.writeUInt32LE(header.length - 8 + samples.length, 4);
  header.writeUInt32LE(16, 16); // The size of the format's fields
  header.writeUInt16LE(1, 20); // PCM
  header.writeUInt16LE(1, 22); // Channels
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * 2, 28); // Bytes a second
  header.writeUInt16LE(2, 32); // Bytes a sample
  header.writeUInt16LE(16, 34); // Bits a sample
  header.writeUInt32LE(samples.length, 40);
  return fileOf('audio/wav', Buffer.concat([header, samples]).toString('base64'));
}

/** Tokens of audio and images, which have prices of their own. */
export function mediaTokens(body: unknown): Record<string, number> {
  const ofGemini = (list: string, modality: string): unknown =>
    recordsIn(at(body, 'usageMetadata', list)).find((each) => each.modality === modality)?.tokenCount;
  const counts = {
    input_audio_tokens:
      at(body, 'usage', 'prompt_tokens_details', 'audio_tokens') ?? ofGemini('promptTokensDetails', 'AUDIO'),
    output_audio_tokens:
      at(body, 'usage', 'completion_tokens_details', 'audio_tokens') ?? ofGemini('candidatesTokensDetails', 'AUDIO'),
    output_image_tokens:
      at(body, 'usage', 'completion_tokens_details', 'image_tokens') ?? ofGemini('candidatesTokensDetails', 'IMAGE'),
  };
  return Object.fromEntries(
    Object.entries(counts).flatMap(([name, count]) => (typeof count === 'number' && count > 0 ? [[name, count]] : [])),
  );
}
