import { format } from 'jsonc-parser';
import { parseJson } from '../../../../base/json';

/** For an object or an array in JSON, the text to show. One line is indented, and only white space changes. */
export function jsonLayout(text: string): string | undefined {
  if (!/^\s*[[{]/.test(text) || parseJson(text) === undefined) return undefined;
  if (text.trim().includes('\n')) return text;
  // The library's `applyEdits` copies the whole text for each edit.
  let end = 0;
  const pieces = format(text, undefined, { insertSpaces: true, tabSize: 2 }).map(({ offset, length, content }) => {
    const kept = text.slice(end, offset);
    end = offset + length;
    return kept + content;
  });
  return pieces.join('') + text.slice(end);
}
