/** Reads from the text of Kedi or Python which procedures, functions and constants it defines, and what those use. */
import { getOrCreate } from '../../../base/maps';

const FUNCTION = /^\s*(?:@|(?:async\s+)?def\s+)(\p{XID_Continue}+)\s*\(/u;
const CONSTANT = /^\s*\[?([A-Z][A-Z\d_]+)(?::[^=]*)?\]?\s*=(?!=)/;
/** A call, or a constant. Other words could be prose or locals, and a tool must not run again for those. */
const USE = /(?<!\p{XID_Continue})(?:\p{XID_Continue}+(?=\()|[A-Z][A-Z\d_]+(?!\p{XID_Continue}))/gu;

export const isCode = (line = ''): boolean => !/^\s*(?:#|$)/.test(line);

/** Each line of code, by its index, with the names of the definitions that hold it. */
function* holders(lines: string[]): Generator<[at: number, names: string[]]> {
  let open: { name: string; indent: number }[] = [];
  for (const [at, line] of lines.entries()) {
    if (!isCode(line)) continue;
    const indent = line.search(/\S/);
    if (line[indent] !== ')') open = open.filter((each) => each.indent < indent);
    const name = (FUNCTION.exec(line) ?? CONSTANT.exec(line))?.[1];
    if (name) open.push({ name, indent });
    yield [at, open.map((each) => each.name)];
  }
}

export function definitionsAround(lines: string[], changed: number[]): Set<string> {
  const wanted = new Set(changed);
  return new Set([...holders(lines)].flatMap(([at, names]) => (wanted.has(at) ? names : [])));
}

/** These names, and those of the definitions that use one of them, directly or through others. */
export function withUsers(names: string[], texts: string[]): Set<string> {
  const found = new Set(names);
  const users = new Map<string, string[]>();
  for (const text of found.size > 0 ? texts : []) {
    const lines = text.split(/\r\n|\r|\n/);
    for (const [at, around] of holders(lines))
      for (const used of lines[at]?.match(USE) ?? []) getOrCreate(users, used, () => []).push(...around);
  }
  for (const name of found) for (const user of users.get(name) ?? []) found.add(user);
  return found;
}
