/** Finds the values that names hide in data that is already text: a model's JSON, or another debugger's preview. */
import type { Span } from './credential-shapes';
import { merge } from './secrets';
import { hides, type Sensitivity, sensitivityOf } from './sensitivity';

export interface Notation {
  /** What stands before a value, with the name as its first group. */
  label: string;
  /** A quoted text. An open one runs to the end, since the data may be cut or broken. */
  text: string;
}

const DOUBLE_QUOTED = String.raw`"[^"\\]*(?:\\.?[^"\\]*)*"?`;

export const JSON_TEXT: Notation = { label: String.raw`"([^"\\\n]{1,128})"\s*:\s*`, text: DOUBLE_QUOTED };
/** `'name': `, `name=` or `Name: `, as Python, Go and others print a container or an object. */
export const PRINTED: Notation = {
  label: String.raw`(?:b?['"])?(?<![\w-])([\w-]+)['"]?(?:: ?|=)(?!//)`,
  text: String.raw`[b*]?(?:${DOUBLE_QUOTED}|${DOUBLE_QUOTED.replaceAll('"', "'")})`,
};

/** A quoted text that Python source assigns, passes or compares. Any other value there is an expression. */
export const SOURCE: Notation = {
  label: String.raw`['"]?(?<![\w-])([\w-]+)['"]?\]? *(?::|[=!]?=) *[fr]?(?=b?['"])`,
  text: String.raw`b?(?:"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$))|${PRINTED.text}`,
};

/** Also in JSON that stands within a string, as a file that a tool has read does. In order and apart. */
export function hiddenInJson(data: string, own: Sensitivity = 'none'): Span[] {
  return merge([...hiddenFields(data, JSON_TEXT, own), ...hiddenInStrings(data)]);
}

/** Quotes are not paired, since the data may start within a string. */
export function hiddenInStrings(data: string): Span[] {
  if (!/\\"\s*:/.test(data)) return [];
  const spans: Span[] = [];
  let [start, hasQuote] = [0, false];
  for (const { 0: token, index } of data.matchAll(/\\.|"|$/gs)) {
    hasQuote ||= token === '\\"';
    if (token.length > 1) continue;
    if (hasQuote) for (const span of hiddenInEscaped(data, start, index)) spans.push(span);
    [start, hasQuote] = [index + 1, false];
  }
  return spans;
}

function hiddenInEscaped(data: string, start: number, end: number): Span[] {
  const plain = data.slice(start, end).replace(/\\(.)/gs, (_, next: string) => ('nrt'.includes(next) ? '\n' : next));
  let [read, at] = [0, start];
  const indexOf = (offset: number): number => {
    for (; read < offset; read++) at += data[at] === '\\' ? 2 : 1;
    return Math.min(at, end);
  };
  return hiddenInJson(plain).map(([from, to]) => {
    const quotes = Number(to - from > 2 && plain[from] === '"' && plain[to - 1] === '"');
    return [indexOf(from + quotes), indexOf(to - quotes)];
  });
}

/** In order and apart. `own` is the sensitivity of the name that the whole text has. */
export function hiddenFields(data: string, notation: Notation, own: Sensitivity = 'none'): Span[] {
  const labels = new RegExp(notation.label, 'g');
  const tokens = new RegExp(
    String.raw`${notation.label}|${notation.text}|[^\s,'"()[\]{}]*[([{]|[)\]},]|[^\s,'"()[\]{}]+`,
    'gs',
  );
  const spans: Span[] = [];

  /** Reads one value, with all that it holds, and gives its end. */
  function readValue(from: number, sensitivity: Sensitivity): number {
    const open: { sensitivity: Sensitivity; start: number }[] = [];
    let current = sensitivity;
    tokens.lastIndex = from;
    for (let match; (match = tokens.exec(data));) {
      const { 0: token, 1: name, index } = match;
      const outer = open.at(-1)?.sensitivity ?? 'none';
      if (name !== undefined && open.length === 0 && index === from && !/^b?['"]/.test(token)) {
        // Not a label after all: a bare value with a colon or an equals sign in it.
        const [word = ''] = /^[^\s,)\]}]+/.exec(data.slice(index)) ?? [];
        if (hides(current, word)) spans.push([index, index + word.length]);
        return index + word.length;
      }
      if (name !== undefined) current = sensitivityOf(name, outer);
      else if (token === ',') current = sensitivityOf('', outer);
      else if (/^[^'"]*[([{]$/.test(token)) {
        open.push({ sensitivity: current, start: index });
        current = sensitivityOf('', current);
      } else if (/^[)\]}]$/.test(token)) {
        const closed = open.pop();
        if (closed?.sensitivity === 'strong' && open.at(-1)?.sensitivity !== 'strong') {
          // Those were the brackets of a Go type, as in `[]uint8 len: 2, cap: 2, [7,9]`, whose value has no clear end.
          if (notation === PRINTED && /[\w*]/.test(data.charAt(tokens.lastIndex))) tokens.lastIndex = data.length;
          spans.push([closed.start, tokens.lastIndex]);
        }
      } else if (outer !== 'strong' && hides(current, valueOf(token))) spans.push([index, tokens.lastIndex]);
      if (open.length === 0 && name === undefined) return tokens.lastIndex;
    }
    const unclosed = open.find((each) => each.sensitivity === 'strong');
    if (unclosed) spans.push([unclosed.start, data.length]);
    return data.length;
  }

  while (own !== 'none' && labels.lastIndex < data.length) labels.lastIndex = readValue(labels.lastIndex, own);
  for (let label; (label = labels.exec(data));) {
    const sensitivity = sensitivityOf(label[1] ?? '');
    if (sensitivity !== 'none') labels.lastIndex = readValue(labels.lastIndex, sensitivity);
  }
  return spans;
}

function valueOf(token: string): string | null {
  return /^(?:None|null|nil|true|false)$/i.test(token) ? null : token.replace(/^[b*]?['"]|['"]$/g, '');
}
