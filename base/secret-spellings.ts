/** The forms in which a secret may reach the masker: escaped, re-indented, or with its middle cut out. */

/** A shorter line of a multi-line secret, such as a brace, reveals nothing. */
const MIN_LINE_CHARS = 8;
/** The pieces of a secret that are recognised beside an ellipsis. */
const MIN_PIECE_CHARS = 6;
const MAX_PIECE_CHARS = 64;
const NEVER_ESCAPED = /^[\w.-]*$/;

export function spellingsOf(secret: string): string[] {
  if (NEVER_ESCAPED.test(secret)) return [secret];
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  const forms = [secret, secret.trim(), secret.replace(/\r?\n/g, '\n'), secret.replace(/\r?\n/g, '\r\n')];
  // A secret that holds escapes would be spelled out by showing, in quotes, the text that they stand for.
  forms.push(secret.replace(/\\(?:[\\'nrt]|x[\da-f]{2}|u[\da-f]{4})/g, unescaped));
  const texts = [...new Set([...forms, ...lines.filter((line) => line.length >= MIN_LINE_CHARS)])].filter(Boolean);
  const once = new Set(texts.flatMap(escapingsOf));
  // An error that quotes a JSON body, or a repr, escapes it a second time.
  const twice = [...once].flatMap((text) => [jsonOf(text), ...withEitherQuote(reprOf(text, UNPRINTABLE))]);
  const inKedi = secret.replace(/[\\<>[\]#`]/g, '\\$&');
  return [...once, ...twice, inKedi, ...urlFormsOf(secret.toWellFormed())];
}

/** As JavaScript writes it, and Python's `quote`, with and without its safe `/`, and `quote_plus`. */
function urlFormsOf(secret: string): string[] {
  const component = encodeURIComponent(secret);
  const quoted = component.replace(/[!'()*]/g, (character) => `%${hex(character, 2).toUpperCase()}`);
  return [component, encodeURI(secret), quoted, quoted.replaceAll('%2F', '/'), quoted.replaceAll('%20', '+')];
}

const UNPRINTABLE = /(?! )[\p{C}\p{Z}]/gu;
const MAY_NEED_ESCAPES = /[^ -&(-[\]-~]/;
const NOT_ASCII = /[^ -~]/gu;

/** The text itself, and as JSON, `repr`, `ascii` and the `repr` of its bytes write it. */
function escapingsOf(text: string): string[] {
  const asciiJson = jsonOf(text).replace(/[\x7f-\uffff]/g, (unit) => `\\u${hex(unit, 4)}`);
  const bytes = Buffer.from(text).toString('latin1');
  const reprs = [reprOf(text, UNPRINTABLE), reprOf(text, NOT_ASCII), reprOf(bytes, NOT_ASCII)];
  return [text, jsonOf(text), asciiJson, ...reprs.flatMap(withEitherQuote)];
}

const jsonOf = (text: string): string => JSON.stringify(text).slice(1, -1);
const withEitherQuote = (repr: string): string[] => [repr, repr.replaceAll("'", "\\'")];
const hex = (character: string, digits: number): string =>
  (character.codePointAt(0) ?? 0).toString(16).padStart(digits, '0');

function unescaped(escape: string): string {
  if (escape.length > 2) return String.fromCharCode(parseInt(escape.slice(2), 16));
  return escape === "\\'" ? "'" : (JSON.parse(`"${escape}"`) as string);
}

/** As Python's `repr`. */
export function pythonString(text: string): string {
  if (!MAY_NEED_ESCAPES.test(text)) return `'${text}'`;
  const escaped = reprOf(text, UNPRINTABLE);
  return text.includes("'") && !text.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

function reprOf(text: string, escaped: RegExp): string {
  return text.replace(/[\\\n\r\t]/g, jsonOf).replace(escaped, (character) => {
    if (character.length > 1) return `\\U${hex(character, 8)}`;
    return character > '\xff' ? `\\u${hex(character, 4)}` : `\\x${hex(character, 2)}`;
  });
}

/** Pydantic, `reprlib` and others shorten a text to `start...end`. These are the ends of secrets that this can leave. */
export class CutEnds {
  /** By the characters that would touch the ellipsis, longest first. */
  private readonly heads = new Map<string, string[]>();
  private readonly tails = new Map<string, string[]>();

  constructor(spellings: string[]) {
    const add = (pieces: Map<string, string[]>, key: string, piece: string): void => {
      if (!pieces.get(key)?.push(piece)) pieces.set(key, [piece]);
    };
    for (let size = MAX_PIECE_CHARS; size >= MIN_PIECE_CHARS; size--) {
      for (const spelling of spellings.filter(({ length }) => length > size)) {
        const [head, tail] = [spelling.slice(0, size), spelling.slice(-size)];
        add(this.heads, head.slice(-MIN_PIECE_CHARS), head);
        add(this.tails, tail.slice(0, MIN_PIECE_CHARS), tail);
      }
    }
  }

  /** The length of the longest start of a secret that ends at `at`, or 0. */
  headBefore(text: string, at: number): number {
    const heads = this.heads.get(text.slice(Math.max(0, at - MIN_PIECE_CHARS), at));
    return heads?.find((head) => text.endsWith(head, at))?.length ?? 0;
  }

  /** The length of the longest end of a secret that starts at `at`, or 0. */
  tailAfter(text: string, at: number): number {
    const tails = this.tails.get(text.slice(at, at + MIN_PIECE_CHARS));
    return tails?.find((tail) => text.startsWith(tail, at))?.length ?? 0;
  }

  /** Whether more text could make the end of a secret of what follows `at`. */
  mayGrowIntoTail(text: string, at: number): boolean {
    if (text.length - at >= MAX_PIECE_CHARS) return false;
    const rest = text.slice(at);
    if (rest.length < MIN_PIECE_CHARS) return [...this.tails.keys()].some((key) => key.startsWith(rest));
    const tails = this.tails.get(rest.slice(0, MIN_PIECE_CHARS)) ?? [];
    return tails.some((tail) => tail.length > rest.length && tail.startsWith(rest));
  }
}

/** How far a piece and its ellipsis reach. */
export const CUT_END_REACH = MAX_PIECE_CHARS + '...'.length;
