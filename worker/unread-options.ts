/** Options of the debugger's that stood after the file, where they are the program's, and that it never looked at. */
import type { Run } from './interpreter/run';

/** The hint, or an empty text. A program that may have looked gets none. */
export async function hintOnUnreadOptions(
  { request, modules, python, lanes }: Run,
  options: string[],
): Promise<string> {
  const sources = [request.source, ...[...modules.values()].map(({ source }) => source)];
  const texts = sources.filter(({ isPython, isLibrary }) => !isPython && !isLibrary).map(({ text }) => text);
  const unread = options.filter((option) => !texts.some((text) => mayRead(text, option.slice(2))));
  if (unread.length === 0 || (python.pid !== undefined && (await lanes.main.python('wasArgvRead')))) return '';
  const [names, them] = [unread.join(' and '), unread.length > 1 ? 'them' : 'it'];
  return `hint: ${names} went to the program, which never read ${them}. To give ${them} to the debugger, put ${them} before the file.\n`;
}

/** Any use of `args` counts, except as the holder of another option. */
function mayRead(text: string, name: string): boolean {
  return [...text.matchAll(/(?<![\w.*])args\b(?:\.(\w+)\b(?!\())?/g)].some(([, field = name]) => field === name);
}
