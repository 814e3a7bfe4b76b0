/** Which values a name hides. A name is judged by its words, and a name that leaves doubt by its value too. */
import { couldBeCredential, isLocalKey, isMeasure, isSwitch, readsAsName } from './credential-values';

/**
 * - `strong` hides its value whole: `password`.
 * - `likely` hides any text but a count or a duration: `password_replica`.
 * - `weak` hides a text that could be a credential, and so do its entries: `tokens`.
 * - `mixed` is weak, but its named entries answer only to their own names: `headers`, `token_usage`.
 */
export type Sensitivity = 'strong' | 'likely' | 'weak' | 'mixed' | 'none';

const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** Every sensitive name holds one of these, so most names are cleared by one search. */
export const STEM =
  '(?:pass|pw|pat(?!h|te)|secret|cred|key|token|auth|cookie|header|env|dsn|conn.{0,7}str|database|jwt|bearer|session.?id|webhook)';
const HAS_STEM = new RegExp(STEM, 'i');
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?:s(?![a-z])|(?![a-z]))|\d+|[^\0-\x7f]+/g;
/** A longer name is judged by its end. */
const JUDGED_CHARS = 128;

// These are sets, since compiling them as patterns would cost every launch milliseconds.
const PASSWORDS = ['password', 'passwords', 'passwd', 'passphrase', 'passcode', 'apikey', 'apikeys'];
/** Strong as the last word, and weak before another, as in `secret_ingredient`. */
const SECRETS = ['secret', 'secrets', 'credential', 'credentials'];
const SHORT = setOf('key keys token tokens pass pwd pw pat');
const WEAK = setOf(`
  auth oauth authorization creds cookie cookies dsn jwt bearer webhook sessionid connstr connectionstring databaseurl`);
const MIXED = setOf('header headers env environ environment');
/** Before a short word, these say that it opens something. */
const GRANTS = setOf(`
  api access secret private signing encryption master client auth oauth bearer refresh account license admin root app bot
  db database mysql pg postgres mongo smtp mail email ftp ssh proxy ldap login
  github gh gitlab slack npm pypi hf aws azure openai anthropic gemini stripe vault`);
/** And these, that it does not. */
const ORDINARY = setOf(`
  sort sorting cache primary foreign partition group row column lookup dict map hash idempotency public pub object
  eos bos pad unk sep cls mask stop start end special first second third last final single multi per`);
/** As the last word, these name a fact about a secret. */
const FACTS = setOf(`
  count counts len length size limit limits budget usage used estimate ttl timeout expiry expires expiration age at
  lifetime duration interval
  seconds ms minutes hours days attempts retries id ids name names type kind file path dir url uri endpoint host port
  header field label var env prefix pattern regex format policy rule rules hint prompt message error strength status mode
  method provider scheme scope scopes version index enabled required valid user username email region arn algorithm
  backend source location issuer audience hasher encoding profile project subject`);
/** As the first word, so do these. */
const QUANTIFIERS = setOf('n num number max min total count has is use');
/** As the last word, these leave it the same secret. So does a number. */
const SAME = setOf(
  'value str string text bytes raw json b base hex pem plain prod dev test staging live old new backup',
);
/** In the environment, these seldom end the name of anything but a credential. */
const SETTINGS = setOf('token pass pwd pw pat auth');

/** These end the name of a credential too, unless the value reads as a name, or the word before is one of the next. */
const KEYS = setOf('key keys tokens creds jwt bearer');
const KEYED = setOf(`
  id name text label title field input output result join merge index order range date time dedup unique shard routing
  project issue space queue lock state config s blob bucket file redis hot shortcut prefix meta`);
/** Ordinary in a program, but some services name their credentials so: `COSMOS_PRIMARY_KEY`, `MAPSKEY`. */
const SOMETIMES_GRANTS = /(?:(?:[Pp]rimary|[Hh]ash|[Mm]ap)_?[Kk]ey|(?:PRIMARY_|HASH_|MAP_|[A-Z])KEY|SALT|PEPPER)$/;

const wordsOf = (name: string): string[] =>
  name
    .slice(-JUDGED_CHARS)
    .match(WORD)
    ?.map((word) => word.toLowerCase()) ?? [];
const headOf = (words: string[]): number => words.findLastIndex((word) => !SAME.has(word) && !(Number(word) >= 0));
const isFact = (words: string[]): boolean => FACTS.has(words.at(-1) ?? '') || QUANTIFIERS.has(words[0] ?? '');

/** For a variable, or for an entry of a container whose own sensitivity is `outer`. A position is a name of digits. */
export function sensitivityOf(name: string, outer: Sensitivity = 'none'): Sensitivity {
  const own = HAS_STEM.test(name) ? byName(name.slice(-JUDGED_CHARS)) : 'none';
  if (outer === 'none' || outer === 'strong') return stronger(own, outer);
  if (/^-?\d*$/.test(name)) return outer === 'mixed' ? 'weak' : outer;
  // A private attribute is the container's own contents, as in `headers._list`.
  if (own === 'none' && name.startsWith('_') && !isFact(wordsOf(name))) return 'weak';
  return own !== 'none' || outer === 'mixed' || isFact(wordsOf(name)) ? own : 'weak';
}

/** In a pair, such as one of `headers.items()`, the first may name the second. It may not, so the name is weak. */
export function sensitivityInPair(first = ''): Sensitivity {
  return sensitivityOf(first) === 'none' ? 'none' : 'weak';
}

/** For an attribute of an object. A class that is named for a secret lends its name, as in `Secret(...)._value`. */
export function sensitivityOfField(type: string, name: string, outer: Sensitivity = 'none'): Sensitivity {
  const own = sensitivityOf(name, outer);
  return sensitivityOf(type) === 'strong' ? stronger(own, sensitivityOf(`${type}_${name}`)) : own;
}

/** Settings are rarely about a model's tokens or a loop's passes, so `SHOP_TOKEN` and `SHOP_PASS` count for more. */
export function sensitivityOfSetting(name: string, value = ''): Sensitivity {
  const own = sensitivityOf(name);
  if (own === 'none' && SOMETIMES_GRANTS.test(name)) return 'mixed';
  if (own !== 'weak' && own !== 'mixed') return own;
  const words = wordsOf(name);
  const at = headOf(words);
  const [before = '', head = ''] = [words.slice(0, at).findLast((word) => !(Number(word) >= 0)), words[at]];
  // `CONDA_DEFAULT_ENV` names an environment, and holds none.
  if (own === 'mixed') return head.startsWith('env') ? 'none' : own;
  // `TOKEN_GITHUB` and `SECRET_DOOR` put the words the other way round.
  const isKey = KEYS.has(head)
    ? !KEYED.has(before)
    : at === 1 && (before === 'secret' || (before === 'token' && GRANTS.has(head)));
  if (!SETTINGS.has(head) && !(isKey && !readsAsName(value) && !(head === 'tokens' && /^[\d\W]*$/.test(value))))
    return own;
  return /^\d{6,}$/.test(value) ? 'strong' : 'likely';
}

/** The same few names come up at every stop, and on every pass of a condition. */
const judged = new Map<string, Sensitivity>();
const MAX_JUDGED = 4096;

function byName(name: string): Sensitivity {
  if (judged.size >= MAX_JUDGED) judged.clear();
  let sensitivity = judged.get(name);
  if (sensitivity === undefined) judged.set(name, (sensitivity = byWords(wordsOf(name))));
  return sensitivity;
}

function byWords(words: string[]): Sensitivity {
  const head = headOf(words);
  const sensitivity = words.map((_, at) => ofWord(words, at, at === head)).reduce(stronger, 'none');
  return sensitivity !== 'none' && isFact(words) ? 'mixed' : sensitivity;
}

function ofWord(words: string[], at: number, isHead: boolean): Sensitivity {
  const [before = '', word = ''] = [words[at - 1], words[at]];
  const pair = before + word;
  if (PASSWORDS.some((each) => word.endsWith(each) || pair === each) || opens(before, word)) {
    return isHead ? 'strong' : 'likely';
  }
  if (SECRETS.some((each) => word.endsWith(each))) return isHead ? 'strong' : 'weak';
  if (word === 'authorization' && isHead && ['', 'proxy', 'http'].includes(before)) return 'strong';
  if (SHORT.has(word)) return ORDINARY.has(before) ? 'none' : 'weak';
  if (WEAK.has(word) || WEAK.has(pair) || word.endsWith('token')) return 'weak';
  return isHead && MIXED.has(word) ? 'mixed' : 'none';
}

/** Whether these are `access` and `token`, or the second is `accesstoken`. `openai_tokens` may well be a count. */
function opens(before: string, word: string): boolean {
  if (word === 'tokens') return ['api', 'access', 'refresh', 'auth'].includes(before);
  if (SHORT.has(word)) return GRANTS.has(before);
  return [...SHORT].some((each) => word.endsWith(each) && GRANTS.has(word.slice(0, -each.length)));
}

const ORDER: Sensitivity[] = ['none', 'mixed', 'weak', 'likely', 'strong'];

/** For a value that has two names. */
export function stronger(one: Sensitivity, other: Sensitivity): Sensitivity {
  return ORDER.indexOf(one) >= ORDER.indexOf(other) ? one : other;
}

/** Whether a value reads as redacted. Any object stands for a container, whose entries are judged in turn if it shows. */
export function hides(sensitivity: Sensitivity, value: unknown): boolean {
  if (sensitivity === 'none' || value == null || typeof value === 'boolean') return false;
  if (typeof value !== 'string') return sensitivity === 'strong';
  if (sensitivity === 'weak' || sensitivity === 'mixed') return couldBeCredential(value);
  return !isSwitch(value) && !isLocalKey(value) && (sensitivity === 'strong' || !isMeasure(value));
}
