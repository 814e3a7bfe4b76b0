/** A call's costs in words, the same in the adapter and in the editor. */
import type { TokenUsage } from './calls';

export const CUT_TEXT = 'cut at max_tokens';

export const counted = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? '' : 's'}`;

export const timeText = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

export function tokensText({ input_tokens, output_tokens }: TokenUsage): string {
  return `${input_tokens ?? '?'} in + ${output_tokens ?? '?'} out tokens`;
}
