/** Which models draw or speak. It follows from a model's id alone, so a replay decides as its recording did. */
import { isProviderPrefix, type Provider, PROVIDERS, splitModelId } from '../../base/providers';

export type MediaOutput = 'image' | 'audio';

/** Those of OpenAI's models that take its tool for making images. */
const WITH_IMAGE_TOOL = /^(gpt-(4o|4\.1|[5-9])|o3(?!-mini))(?!.*(codex|search|chat|transcribe|tts|realtime))/;

export interface Maker {
  output: MediaOutput;
  /** It draws through a tool of the provider's, beside the program's own, and may answer in words instead. */
  usesTool?: true;
}

export function makerOf(model: string): Maker | undefined {
  const { prefix = '', name = '' } = splitModelId(model) ?? {};
  if (!isProviderPrefix(prefix)) return undefined;
  const { format, sdk, responses }: Provider = PROVIDERS[prefix];
  const isGemini = format === 'google' || format === 'vertex';
  if ((isGemini || sdk === 'openrouter') && /-image\b/.test(name)) return { output: 'image' };
  if (isGemini) return /-tts\b/.test(name) ? { output: 'audio' } : undefined;
  const speaksChat = format === 'openai' ? responses !== 'always' : format === 'compatible' && !sdk;
  if (speaksChat && /gpt-.*audio/.test(name)) return { output: 'audio' };
  return responses && WITH_IMAGE_TOOL.test(name) ? { output: 'image', usesTool: true } : undefined;
}

export function cannotMake(model: string, output: MediaOutput): string {
  return output === 'image'
    ? `the model '${model}' cannot draw, and the prompt attaches no image for it to name; Gemini's image models and OpenAI's through Responses can draw`
    : `the model '${model}' cannot speak here; Gemini's TTS models and OpenAI's gpt-audio can, but no realtime model`;
}
