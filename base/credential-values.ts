/** Whether a text, taken alone, could be a credential. Names decide how much of a likeness is enough. */

const MIN_CHARS = 8;
/** Enough of a long text to judge it by. */
const JUDGED_CHARS = 512;

/** What local servers are given for a key. Like the next, these are in lower case and without punctuation. */
const LOCAL_KEYS = new Set(
  'ollama lmstudio vllm llamacpp localai empty dummy notneeded notrequired notused nokey nokeyrequired sknokeyrequired'.split(
    ' ',
  ),
);
/** What tests are given for a key, and what stands in a `.env` file until one is filled in. */
const STAND_INS = new Set(
  'test fake mock dummy placeholder local localhost any anything unused ignored na your'.split(' '),
);
const SWITCH = /^(?:0|1|true|false|yes|no|on|off|enabled|disabled|none|null)?$/i;
const MEASURE =
  /^[+-]?\d[\d_,]{0,17}(?:\.\d+)? ?(?:%|[smhdwyk]|[mun]s|[kmg]b|hrs?|secs?|mins?|(?:second|minute|hour|day|week)s?)?$/i;
const FILE = /^(?:~|\.\.?|[A-Za-z]:|[\\/][^\\/]+)[\\/]|^[\w./\\-]+\.[a-z][a-z\d]{1,4}$/;
const ADDRESS = /^[a-z][\w+.-]*:\/\/|^[\w.+-]+@[\w-]+\.[a-z.]+$/i;
const DATE = /(?<!\d)(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:T[\d:.]+Z?)?(?!\d)/g;
const SCHEME = /^(?:bearer|basic|token|bot|api-?key|key|digest) +(?=\S+$)/i;
/** The words of a name in any style of capitals. */
const LETTERS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
/** Three letters or more that could be spoken, or one of the two-letter words that names use. */
const WORDLIKE = /^(?:(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|q[^u]|j[^aeiou]))...+|a[st]|by|db|i[dfns]|o[fnr]|to|up)$/i;

/** Each letter, then those that often follow it in words. A random pair is listed about half of the time. */
const FOLLOWERS = new Map(
  `abcdfghijklmnprstuvwxyz baeijlorstuy cacehiklmorstuy dabdeilnorstuy eabcdefghiklmnopqrstuvwxyz faefilorstuy
  gaeghilnorstu haeilmnortuy iabcdefgklmnoprstvxyz jaeiosu kaeilnostu lacdefilmnopstuvy mabdeilmopsuy
  nacdefghiklmnopstuvyz oabcdfgiklmnoprstuvwx padehiloprstuy qu rabcdefgiklmnoprstuvwy sacdefhiklmnopqstuwy
  tacdefhilmnoprstuwyz uabcdefgiklmnoprstz vaeio waehinors xaceipt yaeilmnopstu zaeiou`
    .split(/\s+/)
    .map((letters) => [letters.charAt(0), letters.slice(1)]),
);
const MIN_RARE_PAIRS = 4;
/** Words, perhaps numbered, as columns, fields and classes are named, and lists of those. */
const NAMES = /^(?:[\s_.,:;"'[\]{}]|\p{L}{1,24}(?!\p{L})|(?<=_)\d{1,2}(?!\w))*$/u;
const PASSWORD_WORDS = /secret|passw|change.?me|letmein|qwerty|(?:dev|my|super).?(?:key|token)/i;

const normalized = (text: string): string =>
  text
    .slice(0, JUDGED_CHARS)
    .toLowerCase()
    .replace(/[ ./_-]/g, '');

export const isLocalKey = (text: string): boolean => LOCAL_KEYS.has(normalized(text));

export function isDummyKey(text: string): boolean {
  const word = normalized(text).replace(/^sk|(?:api)?key(?:here)?$/g, '');
  return isLocalKey(text) || STAND_INS.has(word) || word.replaceAll('x', '') === '';
}

/** Nothing, or on or off. */
export const isSwitch = (text: string): boolean => SWITCH.test(text);
/** A count or a duration. */
export const isMeasure = (text: string): boolean => MEASURE.test(text);

/** Base64 has slashes too, so a path has no long random part. */
export function isPlace(text: string): boolean {
  if (!['/', '\\', '.'].some((sign) => text.includes(sign))) return false;
  return ADDRESS.test(text) || (FILE.test(text) && !text.match(/[A-Za-z\d+]{12,}/g)?.some(isRandomRun));
}

/** What follows `Bearer` or a like word in a header, if the text is of that form. */
export function afterScheme(text: string): string | undefined {
  const scheme = SCHEME.exec(text);
  return scheme ? text.slice(scheme[0].length) : undefined;
}

/** Whether some part of a text is neither words nor a number. */
export function looksRandom(text: string): boolean {
  const start = text.slice(0, JUDGED_CHARS).replace(DATE, '');
  return start.match(/[A-Za-z\d]{8,}/g)?.some(isRandomRun) ?? false;
}

function isRandomRun(run: string): boolean {
  const numbers = run.match(/\d+/g)?.length ?? 0;
  if (!/[a-z]/i.test(run)) return run.length >= 20;
  if (numbers >= 2) return true;
  const odd = oddPiecesOf(run);
  return odd.length + numbers >= 3 || (/[^aeiouy\d]{6}/i.test(odd.join('a')) && !/^(.)\1+$/.test(run));
}

const oddPiecesOf = (text: string): string[] => (text.match(LETTERS) ?? []).filter((piece) => !WORDLIKE.test(piece));

/** Whether many of its pairs of letters are rare in words. Words that are run together have one at most at each seam. */
function isUnpronounceable(text: string): boolean {
  let [pairs, rare] = [0, 0];
  for (const run of text.match(/[A-Za-z]{2,}/g) ?? []) {
    const letters = run.toLowerCase();
    for (let at = 0; at < run.length - 1; at++, pairs++) {
      const [first, second] = [letters.charAt(at), letters.charAt(at + 1)];
      const risesInCase = first === run[at] && second !== run[at + 1];
      const isCommon = risesInCase
        ? /^[a-z]{2}|^[A-Z]{2}/.test(run.slice(at + 2))
        : FOLLOWERS.get(first)?.includes(second);
      if (!isCommon && first !== second) rare++;
    }
  }
  // Names with signs in them are often made of abbreviations.
  return rare >= Math.max(MIN_RARE_PAIRS, pairs / (/^[A-Za-z\d]*$/.test(text) ? 4 : 3));
}

/** Whether a setting called a key could be the key of a table, and so no credential. */
export function readsAsName(whole: string): boolean {
  const text = whole.slice(0, JUDGED_CHARS);
  return NAMES.test(text) && !PASSWORD_WORDS.test(text);
}

/** In a connection string, the label tells a password that reads like a word. */
const LABELLED_PASSWORD = /(?:^|[; ])(?:password|pwd) ?= ?[^\s;]/i;

/** False for prose, a word, an identifier, a number, a date, a path and an address. */
export function couldBeCredential(whole: string): boolean {
  const trimmed = whole.slice(0, JUDGED_CHARS).trim();
  if (LABELLED_PASSWORD.test(trimmed)) return true;
  const token = afterScheme(trimmed);
  if (token !== undefined && /^bearer/i.test(trimmed)) return !isDummyKey(token) && !/^tokens?$/i.test(token);
  // A cookie header, or a list of keys, has a space after each separator.
  const text = (token ?? trimmed).replace(/([;,]) /g, '$1');
  if (text.length < MIN_CHARS || /[^!-~]/.test(text) || isDummyKey(text) || isPlace(text)) return false;
  // Base64 may be cut into short runs by its own signs.
  if (looksRandom(text) || (/^(?=.*[a-z][A-Z])[\w+/=-]{20,}$/.test(text) && oddPiecesOf(text).length >= 5)) return true;
  if (isUnpronounceable(text)) return true;
  const undated = text.replace(DATE, '');
  if (!/[a-z]/i.test(undated) || /[()[\]{}<>\\]/.test(text)) return false;
  return (
    /^sk[-_]|-(?:secret|token)|^(?:secret|token)-/i.test(text) ||
    (/\d/.test(text) && /[!@#$%^&*]/.test(text)) ||
    (undated.length >= 12 && /(?<![:\d])\d{5}|[a-z]{3}\d{3}/i.test(undated)) ||
    /^(?:[a-z\d]{24,}|[A-Z\d]{24,}|[A-Za-z\d+/]{14,}=+)$/.test(undated)
  );
}
