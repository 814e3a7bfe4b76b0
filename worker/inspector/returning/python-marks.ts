/** What tells one pass of a Python loop from the others: the values of the variables that the loop moves. */
import type { Secrets } from '../../../base/secrets';
import { type Place, type Site, stackOf } from '../../interpreter/state';
import { RowMaker } from '../../protocol/rows';
import type { Row } from '../../protocol/snapshot';
import { takeSnapshot } from '../snapshots/snapshot';

const NAME = /[\p{XID_Start}_]\p{XID_Continue}*/gu;
const FOR = /^\s*(?:async\s+)?for\s(.*?)\sin\b/;
const DEF = /^\s*(?:async\s+)?def\s/;
const REPEATS_CALL = /\S.*\sfor\s|\bmap\(|\bkey=/;

const linesOf = ({ scope }: Place): string[] => scope.activation.module.source.text.split(/\r\n|\r|\n/);

/** The numbers of the lines that open the blocks around a place, innermost first, as far as its `def`. */
function headersOf(place: Place, lines: string[]): number[] {
  const indentOf = (line = ''): number => (/^\s*(?:[#)]|$)/.test(line) ? Infinity : line.search(/\S/));
  const headers: number[] = [];
  let indent = indentOf(lines[place.at.line - 1]);
  for (let line = place.at.line - 1; line > 0 && indent > 0; line--) {
    const text = lines[line - 1] as string;
    if (indentOf(text) >= indent) continue;
    indent = indentOf(text);
    headers.push(line);
    if (DEF.test(text)) break;
  }
  return headers;
}

/** The line after which the frame's code begins. */
export function startOf(place: Place): number {
  const lines = linesOf(place);
  return headersOf(place, lines).find((line) => DEF.test(lines[line - 1] as string)) ?? 0;
}

/** The values of the locals of each frame, innermost first, by name. */
export async function localsOf(site: Site, secrets: Secrets): Promise<Map<string, Row>[]> {
  const options = { modelScopes: {}, isRecorded: true };
  const { frames, rows } = (await takeSnapshot(site, new RowMaker(secrets, false), options)).snapshot;
  return frames.map(({ scopes }) => new Map(rows[scopes[0]?.rows ?? -1]?.map((row) => [row.name, row])));
}

/** Without addresses, which differ from run to run. */
export function markOf(row: Row | undefined): string {
  if (!row) return '';
  const own = row.value.replace(/ at 0x\w+/g, '');
  return row.children ? `${own}(${row.children.map((child) => `${child.name}: ${markOf(child)}`).join(', ')})` : own;
}

/** With `isStart`, only what is known as the frame begins. */
export function marksOf(site: Site, frame: number, locals: Map<string, Row>, isStart: boolean): Record<string, string> {
  const [place, caller] = stackOf(site).slice(frame) as [Place, Place?];
  const lines = linesOf(place);
  // No loop of ours stands around a call from a comprehension, a thread or a task.
  const isRepeated = !caller?.scope.activation.isPython || REPEATS_CALL.test(linesOf(caller)[caller.at.line - 1] ?? '');
  const names = headersOf(place, lines).flatMap((line): string[] => {
    const text = lines[line - 1] as string;
    if (DEF.test(text)) return isRepeated || /^\s*async/.test(text) ? (text.match(NAME) ?? []) : [];
    if (isStart) return [];
    if (/^\s*while\b/.test(text)) return [...locals].flatMap(([name, { type }]) => (type === 'int' ? name : []));
    return FOR.exec(text)?.[1]?.match(NAME) ?? [];
  });
  return Object.fromEntries(names.filter((name) => locals.has(name)).map((name) => [name, markOf(locals.get(name))]));
}
