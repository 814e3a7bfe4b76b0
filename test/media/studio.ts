/** A loopback server that draws and speaks in each provider's format, and a program that uses it. */
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { crc32, deflateSync } from 'node:zlib';
import { lines, MODEL_KEY } from '../support';
import { listen } from '../support/loopback';

/** A whole PNG, of one colour unless `pixels` are given. */
export function png(width: number, height = width, pixels = Buffer.alloc(width * height * 3, 0x60)): Buffer {
  const number = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (name: string, data: Buffer) => {
    const named = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([number(data.length), named, number(crc32(named))]);
  };
  const row = (y: number) => [Buffer.of(0), pixels.subarray(y * width * 3, (y + 1) * width * 3)];
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([number(width), number(height), Buffer.of(8, 2, 0, 0, 0)])),
    chunk('IDAT', deflateSync(Buffer.concat(Array.from({ length: height }, (_, y) => row(y)).flat()))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

export const DRAWING = png(120, 80);
/** A quarter of a second of silence, at 24 kHz. */
export const SAMPLES = Buffer.alloc(12_000);
export const WAV = Buffer.concat([
  Buffer.from('52494646042f000057415645666d74201000000001000100c05d000080bb00000200100064617461e02e0000', 'hex'),
  SAMPLES,
]);

export const STUDIO_PROGRAM = lines(
  '> import: media',
  '> model: google:gemini-2.5-flash-image',
  '[poster: Image] << Redraw <<image(sketch.png)>>.',
  '> model: google:gemini-2.5-flash-preview-tts',
  '[speech: Audio] << Good morning.',
  '> model: openai:gpt-audio',
  '[heard] << Transcribe <<speech>>.',
  '> show: `[poster, speech, heard]`',
);

function replyTo(url: string, body, drawing: Buffer): object {
  const data = drawing.toString('base64');
  if (url.endsWith(':generateContent')) {
    const [modality] = body.generationConfig.responseModalities.slice(-1);
    const parts =
      modality === 'AUDIO'
        ? [{ inlineData: { mimeType: 'audio/L16;codec=pcm;rate=24000', data: SAMPLES.toString('base64') } }]
        : [
            { text: 'Here it is.' },
            { inlineData: { mimeType: 'image/png', data }, thoughtSignature: 'signed' },
            { inlineData: { mimeType: 'image/png', data: png(1).toString('base64') }, thought: true },
          ];
    const counts = { promptTokenCount: 10, candidatesTokenCount: 1290 };
    const usageMetadata = { ...counts, candidatesTokensDetails: [{ modality, tokenCount: 1290 }] };
    return { candidates: [{ content: { parts }, finishReason: 'STOP' }], usageMetadata };
  }
  if (url.endsWith('/responses')) {
    const isPick = JSON.stringify(body.input.at(-1)).includes('Pick');
    const item = isPick ? { type: 'message', content: 'cat' } : { type: 'image_generation_call', result: data };
    return { status: 'completed', output: [item] };
  }
  const spoken = { content: null, audio: { data: WAV.toString('base64'), transcript: 'Hello, team.' } };
  const drawn = { content: '', images: [{ type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } }] };
  const message = body.audio ? spoken : body.modalities ? drawn : { content: 'Good morning.' };
  return { choices: [{ message, finish_reason: 'stop' }] };
}

export async function studio(drawing = DRAWING) {
  const bodies: ReturnType<typeof JSON.parse>[] = [];
  const origin = await listen(
    createServer(async (incoming, outgoing) => {
      const body = (await json(incoming)) as object;
      bodies.push(body);
      outgoing.setHeader('content-type', 'application/json').end(JSON.stringify(replyTo(incoming.url!, body, drawing)));
    }),
  );
  const variables = ['OPENAI', 'GOOGLE', 'OPENROUTER', 'ANTHROPIC'].flatMap((stem) => [
    [`${stem}_BASE_URL`, `${origin}/v1`],
    [`${stem}_API_KEY`, MODEL_KEY],
  ]);
  return { bodies, env: { ...Object.fromEntries(variables), KEDI_PARALLEL: '0' } as Record<string, string> };
}
