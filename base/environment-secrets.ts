/** The secrets that environment variables hold, whole or as a part of their value. */
import { unescape } from 'node:querystring';
import { afterScheme, couldBeCredential, isDummyKey, isPlace, isSwitch, looksRandom } from './credential-values';
import { hides, type Sensitivity, sensitivityOf, sensitivityOfSetting, STEM } from './sensitivity';

const URL_USER = /:\/\/([^\s/:]*)(?::(?!\d{1,5}[?,])([^\s/]*))?@/g;
/** `name=value` in a query, a connection string or a command line; `Name: value` in a header; `--name value`. */
const LABEL = /(?<![\w.-])(?:([\w.-]+)(?: ?= ?|: )|--([\w-]+) +(?!-))/g;
const HAS_PARAMETER = new RegExp(`${STEM}|sig|code`, 'i');
const QUOTED = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|\{([^}]*)\}/y;
/** Where an unquoted value ends depends on the kind of text, which shows in what comes before the name. */
const VALUE_AFTER: Record<string, RegExp> = { '?': /[^\s&#]+/y, '&': /[^\s&#]+/y, ';': /[^;\r\n]+/y };
const VALUE = /(?:(?:Bearer|Basic|Token) )?[^\s;]+/iy;
/** A passphrase, or a word with signs that no name of a column or a file has. */
const UNLIKE_A_NAME = /^(?:(?=.*[a-z])[a-z\d-]{16,}|(?=.*[!-'*;=?@^`~])[^\s<[]{8,})$/;
/** A shorter part of a list, or value of a doubtful name, would hide too much ordinary text. */
const MIN_DOUBTFUL_CHARS = 6;

/** The known secrets among environment variables, each with the name of the variable that holds it. */
export function secretsIn(env: Record<string, string | undefined>): { name: string; value: string }[] {
  return Object.entries(env).flatMap(([name, value = '']) => {
    const secrets = new Set([...secretsOf(value, sensitivityOfSetting(name, value)), ...webhookKeys(name, value)]);
    return [...secrets].filter((secret) => !isSwitch(secret)).map((secret) => ({ name, value: secret }));
  });
}

function secretsOf(value: string, sensitivity: Sensitivity): string[] {
  const data = jsonIn(value);
  if (data) return [...(sensitivity === 'strong' ? [value] : []), ...fieldsOf(data, sensitivity)];
  const inner = [
    ...urlUsers(value),
    ...(/[ =]/.test(value) && HAS_PARAMETER.test(value) ? labelled(value) : []),
  ].flatMap((each) => [each, unescape(each)]);
  const whole = isSecret(value, sensitivity) ? [value, ...partsOf(value, sensitivity)] : [];
  return [...whole, ...inner.flatMap((each) => [each, afterScheme(each) ?? each])];
}

function isSecret(value: string, sensitivity: Sensitivity): boolean {
  if (sensitivity === 'none' || isDummyKey(value)) return false;
  // `SHOP_KEY` is more often a credential than a variable named `key` is.
  if (sensitivity === 'weak' && !isPlace(value) && (looksRandom(value) || UNLIKE_A_NAME.test(value))) return true;
  if (!hides(sensitivity, value)) return false;
  // A password may have a dot or an at sign, so those alone do not make it a place.
  const isLocation = isPlace(value) && /[\\/]|\.(?:json|pem|key|txt|csv)$/.test(value);
  if (sensitivity === 'strong') return !isLocation || value.includes('://');
  if (sensitivity !== 'likely') return true;
  return value.length >= MIN_DOUBTFUL_CHARS && !isLocation && !/^[<[].*[>\]]$/.test(value);
}

/** The keys of a list, the word after `Bearer`, and the second half of `user:password`. */
function partsOf(value: string, sensitivity: Sensitivity): string[] {
  if (/^[\w-]*$/.test(value)) return [];
  const members = value.split(/[,;]/).map((member) => member.trim());
  const isList = members.every((member) => member.length >= MIN_DOUBTFUL_CHARS && hides(sensitivity, member));
  const pieces = value.split(/[\s,;:|"'[\]]+|=(?=[^=])/).filter(couldBeCredential);
  pieces.push(...(/^[\w.@-]+:([^\s/]{6,})$/.exec(value)?.slice(1) ?? []));
  return [...(isList ? members : []), ...members.flatMap((member) => afterScheme(member) ?? []), ...pieces].filter(
    (part) => part !== value.trim(),
  );
}

function jsonIn(value: string): object | undefined {
  try {
    return /^\s*[[{]/.test(value) ? (JSON.parse(value) as object) : undefined;
  } catch {
    return undefined;
  }
}

/** A JSON credential also holds a type, a project and addresses, so each field is judged for itself. */
function fieldsOf(data: object, outer: Sensitivity): string[] {
  return Object.entries(data).flatMap(([name, field]: [string, unknown]) => {
    const sensitivity = sensitivityOf(name, outer === 'strong' ? 'likely' : outer);
    if (typeof field === 'object' && field !== null) return fieldsOf(field, sensitivity);
    return typeof field === 'string' || typeof field === 'number' ? secretsOf(String(field), sensitivity) : [];
  });
}

/** The password of each URL, and a user name that is really a token. */
function urlUsers(value: string): string[] {
  if (!value.includes('@')) return [];
  return [...value.matchAll(URL_USER)].flatMap(([, user = '', password = '']) => [
    ...(password === 'x-oauth-basic' ? [] : [password]),
    ...((password ? looksRandom(user) && user.length >= 16 : couldBeCredential(user)) ? [user] : []),
  ]);
}

function labelled(text: string): string[] {
  return [...text.matchAll(LABEL)].flatMap(({ 0: label, 1: name, 2: option = '', index }) => {
    const sensitivity = sensitivityOfParameter(name ?? option);
    if (sensitivity === 'none') return [];
    const bare = VALUE_AFTER[text.charAt(index - 1)] ?? VALUE;
    QUOTED.lastIndex = bare.lastIndex = index + label.length;
    const value = QUOTED.exec(text)?.slice(1).join('') ?? bare.exec(text)?.[0].trim() ?? '';
    // A password may hold a comma or an ampersand, or one may start the next pair.
    const readings = [value, value.replace(/[,&][\w.-]+=.*/s, '')];
    return readings.filter((each) => isSecret(each, sensitivity));
  });
}

function sensitivityOfParameter(name: string): Sensitivity {
  if (/^(?:pwd|pass)$/i.test(name)) return 'strong';
  return /(?:^sig|signature|^code)$/i.test(name) ? 'weak' : sensitivityOfSetting(name);
}

/** A webhook's address ends with its key. */
function webhookKeys(name: string, value: string): string[] {
  return /webhook/i.test(name) ? (value.match(/(?<=\/)[\w-]{16,}(?=\/?$)/g) ?? []).filter(looksRandom) : [];
}
