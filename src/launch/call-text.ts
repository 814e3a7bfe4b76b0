/** Splits a call such as `tag("x", limit=3)` into its parts. Python reads each argument later. */
import { badCall } from '../failures';

const CALL = /^\s*([_\p{XID_Start}]\p{XID_Continue}*)\s*(?:\((.*)\)\s*)?$/su;
const KEYWORD = /^([_\p{XID_Start}]\p{XID_Continue}*)\s*=(?!=)\s*(.*)$/su;
const STRING_OR_PUNCTUATION = /("""|'''|"|')(?:\\.|[^\\])*?\1|[()[\]{},"']/gs;

export interface CallParts {
  procedure: string;
  positional: unknown[];
  named: [name: string, value: unknown][];
}

export function splitCall(text: string): CallParts {
  const [, procedure, list = ''] = CALL.exec(text) ?? [];
  const written = splitAtCommas(list);
  if (procedure === undefined || !written) throw badCall(`must be one call, such as 'tag("x", limit=3)'`, '--call');
  const parts: CallParts = { procedure, positional: [], named: [] };
  for (const argument of written) {
    const [, name, value] = KEYWORD.exec(argument) ?? [];
    if (name !== undefined) parts.named.push([name, value]);
    else if (parts.named.length === 0) parts.positional.push(argument);
    else throw badCall('has an argument without a name after one with a name', '--call');
  }
  return parts;
}

/** Undefined if a quote or a bracket has no partner. */
function splitAtCommas(list: string): string[] | undefined {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of list.matchAll(STRING_OR_PUNCTUATION)) {
    if (token.length > 1) continue;
    if ('([{'.includes(token)) depth++;
    else if (token !== ',') {
      if (!')]}'.includes(token) || --depth < 0) return undefined;
    } else if (depth === 0) {
      parts.push(list.slice(start, index).trim());
      start = index + 1;
    }
  }
  const last = list.slice(start).trim();
  return depth > 0 ? undefined : last ? [...parts, last] : parts;
}
