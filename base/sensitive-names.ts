/** Which names hide their values, and which environment variables hold a secret. */
import { unescape } from 'node:querystring';

const MAX_NAME_CHARS = 512;
const WHOLE_NAME = /^(?:key|auth|headers|environ|environment)$/;
const LONG_STEMS =
  'password|passwd|passphrase|secret|credential|authorization|apikey|accesskey|privatekey|signingkey|clientkey|cookie|connectionstring|databaseurl';
const LONG_STEM = new RegExp(LONG_STEMS);
const ANY_STEM = new RegExp(`${LONG_STEMS}|token|dsn`);
/** In a variable's name these count only at the end of a word: `STRIPE_KEY`, but not `KEYTIMEOUT`. */
const SHORT_STEM = /(?:key|token|auth|dsn)s?$/;

const KIND =
  '(?:input|output|total|prompt|completion|cached?|read|write|creation|reasoning|thinking|thoughts|candidates|audio|image|video|text|request|response|accepted|rejected|prediction|tool|use|content|context|max|min|num|new|no|uncached|remaining|used|estimated|budget|ephemeral\\d+[mh])';
/** `write_tokens` or `new_tokens` may well hold credentials, so a count must start with one of these. */
const COUNTED =
  '(?=input|output|total|prompt|completion|cache|reasoning|thinking|thoughts|candidates|audio|image|video|text|request|response|accepted|rejected|tooluse|context|max|min|num|nocache|uncached|remaining|estimated|budget|ephemeral)';
const MEASURE = '(?:limits?|usage|counts?|budget|used|remaining)';
/** A count of tokens, by its whole name: `input_tokens`, `promptTokenCount`, `tokens_used`, but never `tokens`. */
const TOKEN_METRIC = new RegExp(`^(?:${COUNTED}${KIND}+token(?:s|s?details)|${KIND}*tokens?${MEASURE}+(?:details)?)$`);

const NEVER_SECRET = /^(?:|0|1|true|false)$/i;
const URL_PASSWORD = /:\/\/[^\s/:]*:([^\s/]+)@/g;

const squeeze = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a variable, field or key of this name is shown as redacted. */
export function isSensitiveName(name: string): boolean {
  if (name.length > MAX_NAME_CHARS) return true;
  const squeezed = squeeze(name);
  return WHOLE_NAME.test(squeezed) || (ANY_STEM.test(squeezed) && !TOKEN_METRIC.test(squeezed));
}

/** The known secrets among environment variables, each with the name of the variable that holds it. */
export function secretsIn(env: Record<string, string | undefined>): { name: string; value: string }[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    [...(namesSecret(name) ? [value] : []), ...urlPasswords(value)]
      .filter((secret) => !NEVER_SECRET.test(secret))
      .map((secret) => ({ name, value: secret })),
  );
}

function namesSecret(name: string): boolean {
  const squeezed = squeeze(name);
  const words = name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/);
  const hasStem = LONG_STEM.test(squeezed) || words.some((word) => SHORT_STEM.test(word.toLowerCase()));
  return hasStem && !(squeezed.includes('token') && TOKEN_METRIC.test(squeezed));
}

/** Each password as it is written, and as a URL parser hands it to a program. */
function urlPasswords(value: string): string[] {
  return [...value.matchAll(URL_PASSWORD)].flatMap(([, password = '']) => [password, unescape(password)]);
}
