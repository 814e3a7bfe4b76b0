/** Values as reports show them: secrets are hidden first, since a cut could leave half of one. */
import { limits } from '../../../../base/limits';
import { hiddenFields, PRINTED } from '../../../../base/printed-fields';
import { cover, Secrets } from '../../../../base/secrets';
import { type Sensitivity, sensitivityOf } from '../../../../base/sensitivity';
import type { KediError } from '../../../errors';
import type { Site } from '../../state';

/** `names` lead to the value, outermost first. */
export type Shown = [text: string, focus?: number, names?: string[]];

const QUOTED = /^b?(['"])(.{4,})\1$/s;

/** For values that are shown together: a text that its name hides in one of them is hidden in all. */
export function showing(site: Site, values: Shown[]): (value: Shown) => string {
  const spansOf = ([text, , names = []]: Shown): ReturnType<typeof hiddenFields> =>
    hiddenFields(
      text,
      PRINTED,
      names.reduce<Sensitivity>((outer, name) => sensitivityOf(name, outer), 'none'),
    );
  const named = new Secrets(
    values.flatMap((value) => spansOf(value).flatMap((span) => QUOTED.exec(value[0].slice(...span))?.[2] ?? [])),
  );
  const starred = (part: string): string => part.replace(/(?!^['"]|['"]$)./gs, '*');
  return (value) => {
    // Known secrets go first, since a name may hide only a part of one.
    const text = named.blank(site.scope.modules.blank(value[0]));
    return shortened(cover(text, spansOf(value), starred), value[1]);
  };
}

/** Keeps the part around `focus`. */
function shortened(whole: string, focus = 0): string {
  const room = limits.reportedValueChars;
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
  const explanation = await site.lane.python('explanationOf', error.exception);
  const show = showing(
    site,
    explanation.flat().filter((part) => typeof part !== 'string'),
  );
  const lines = explanation.map((parts) =>
    parts.map((part) => (typeof part === 'string' ? part : show(part))).join(''),
  );
  error.message = [error.message, ...lines].filter(Boolean).join('\n');
}

/** An error in a report's words. An assertion has no class before it: it shows its own message, or else its values. */
export function summaryOf(error: KediError): string {
  const { type, message } = error;
  if (!message) return type;
  return type === 'AssertionError' ? ownMessages.get(error) || message.replace(/\n[^]*/, '') : `${type}: ${message}`;
}
