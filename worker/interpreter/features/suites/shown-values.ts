/** Values as reports show them: secrets are hidden first, since a cut could leave half of one. */
import { limits } from '../../../../base/limits';
import type { KediError } from '../../../errors';
import type { Site } from '../../state';

/** Keeps the part around `focus`. */
export function shortened({ scope }: Site, text: string, focus = 0): string {
  const room = limits.reportedValueChars;
  const whole = scope.modules.blank(text);
  if (whole.length <= room) return whole;
  const from = focus < room / 2 ? 0 : Math.min(focus - room / 2, whole.length - room);
  const kept = whole.slice(from, from + room).toWellFormed();
  return `${from > 0 ? '...' : ''}${kept}${from + room < whole.length ? '...' : ''}`;
}

/** What each explained error's message was before. */
const ownMessages = new WeakMap<KediError, string>();

/** Adds the values of a failed `assert` to its message, once. */
export async function explainAssert(site: Site, error: KediError): Promise<void> {
  if (error.type !== 'AssertionError' || !error.exception || ownMessages.has(error)) return;
  ownMessages.set(error, error.message);
  const lines = (await site.lane.python('explanationOf', error.exception)).map((parts) =>
    parts.map((part) => (typeof part === 'string' ? part : shortened(site, ...part))).join(''),
  );
  error.message = [error.message, ...lines].filter(Boolean).join('\n');
}

/** An error in a report's words. An assertion has no class before it: it shows its own message, or else its values. */
export function summaryOf(error: KediError): string {
  const { type, message } = error;
  if (!message) return type;
  return type === 'AssertionError' ? ownMessages.get(error) || message.replace(/\n[^]*/, '') : `${type}: ${message}`;
}
