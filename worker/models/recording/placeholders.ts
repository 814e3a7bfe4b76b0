/** Swaps known secrets for `{{env:NAME}}` on the way into a recording, and back on the way out. */
import { unescape } from 'node:querystring';
import { PROVIDERS } from '../../../base/providers';
import { spellingsOf } from '../../../base/secret-spellings';
import type { Secrets } from '../../../base/secrets';
import { secretsIn } from '../../../base/environment-secrets';
import type { Json } from '../request';
import type { Fields } from './format';

const OPENING = '{{env:';
export const PLACEHOLDER = /\{\{env:([^{}]*)\}\}/g;
/** Stands for `OPENING` where the text really held it. */
const LITERAL_OPENING = `${OPENING}}}`;
/** Starts a text that stands for a number. */
const NUMBER = `${OPENING}|number}}`;
/** A piece or a spelling that no form makes. It can be matched, but not put back. */
const OTHER = 'other';
export const UNRESTORABLE = `${OPENING}|${OTHER}}}`;
/** With a number from 1: that one of the request's credentials that are known only by their shape. */
const ASKED = 'asked';

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
const passwordIn = (url: string): string | undefined => /:\/\/[^\s/:]*:([^\s/]+)@/.exec(url)?.[1];

/** `{{env:NAME|password|json}}` applies these from left to right. They are part of the format: none may change. */
const FORMS = new Map<string, (text: string) => string | undefined>([
  ['trimmed', (text) => text.trim()],
  ['password', passwordIn],
  ['decoded', unescape],
  ['json', inJson],
  [
    'ascii',
    (text) => text.replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ],
  ['url', (text) => encodeURIComponent(text.toWellFormed())],
]);
const PARTS = [[], ['trimmed'], ['password'], ['password', 'decoded']];
const ESCAPINGS = [[], ['json'], ['json', 'ascii'], ['json', 'json'], ['json', 'ascii', 'json'], ['url']];

export interface Restored {
  fields: Fields;
  /** Why each placeholder that is left could not be filled, worded to follow "holds". */
  gaps: string[];
}

/** Made for one state of the environment. */
export class Placeholders {
  /** What goes in a placeholder, by the spelling that it stands for, longest first. */
  private readonly labels: Map<string, string>;
  private readonly providerKeys: string[];

  constructor(
    private readonly secrets: Secrets,
    private readonly env: Record<string, string | undefined>,
  ) {
    const keyNames = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);
    this.providerKeys = realKeysIn(Object.fromEntries(keyNames.map((name) => [name, env[name]])));
    const held = secretsIn(env).sort((a, b) => (a.name < b.name ? -1 : 1));
    const labels = new Map<string, string>();
    const offer = (spelling: string | undefined, name: string, forms: string[]): void => {
      if (spelling && !labels.has(spelling)) labels.set(spelling, [encodeURIComponent(name), ...forms].join('|'));
    };
    for (const forms of ESCAPINGS.flatMap((escaping) => PARTS.map((part) => [...part, ...escaping]))) {
      for (const { name } of held) offer(inForms(env[name], forms), name, forms);
    }
    for (const { name, value } of held) for (const spelling of spellingsOf(value)) offer(spelling, name, [OTHER]);
    this.labels = new Map([...labels].sort(([a], [b]) => b.length - a.length));
  }

  /** `request` is given for an answer, in which what only looks like a credential is the model's own or the request's. */
  hide(fields: Fields, request?: Fields): Fields {
    const asked = request && this.shapesIn(request);
    return mapFields(fields, (leaf) => {
      const hidden = this.hideText(String(leaf), asked);
      if (typeof leaf === 'string') return hidden;
      return hidden === String(leaf) ? leaf : NUMBER + hidden;
    });
  }

  /** For an answer, `request` is what is asked now, and `ownKey` a provider key in the call's settings. */
  restore(stored: Fields, request: Fields = {}, ownKey?: unknown): Restored {
    const gaps = new Set<string>();
    const keys = [...this.providerKeys, ...realKeysIn({ API_KEY: typeof ownKey === 'string' ? ownKey : undefined })];
    const fields = filledIn(stored, (placeholder, label) => {
      const filling = this.fillingOf(label, keys, () => this.shapesIn(request));
      if ('text' in filling) return filling.text;
      gaps.add(filling.gap);
      return placeholder;
    });
    return { fields, gaps: [...gaps] };
  }

  /**
   * A stored request as it would be stored now: a text may be secret that was not then, or no longer be, or be held by
   * another variable too. A placeholder that cannot be filled stays.
   */
  hideAfresh(stored: Fields): Fields {
    const { fields, gaps } = this.restore(stored);
    if (gaps.length === 0) return this.hide(fields);
    return filledIn(stored, (placeholder, label) => {
      const filling = this.fillingOf(label, this.providerKeys, () => []);
      return 'text' in filling ? this.hideText(filling.text) : placeholder;
    });
  }

  /**
   * For a tool's result in a replay, which sends nothing anywhere. A credential that no variable holds gives way to a
   * made-up one, so that the next request is hidden as it was when it was recorded.
   */
  restoreWithStandIns(stored: Fields): Restored {
    let count = 0;
    const standIn = (): string =>
      `AKIAREPLAYED${String(++count)
        .replace(/\d/g, (digit) => 'ABCDEFGHIJ'.charAt(+digit))
        .padStart(8, 'Z')}`;
    const replaced = (text: string): string => text.replaceAll(UNRESTORABLE, standIn);
    return this.restore(mapFields(stored, (leaf) => (typeof leaf === 'string' ? replaced(leaf) : leaf)));
  }

  /** A placeholder for a provider's key may stand for a dummy that was also an ordinary word. */
  private fillingOf(label: string, keys: string[], asked: () => string[]): { text: string } | { gap: string } {
    if (label === '') return { text: OPENING };
    const [encodedName = '', ...forms] = label.split('|');
    const name = unescape(encodedName);
    const echoed = name === '' && forms[0] === ASKED && inForms(asked()[Number(forms[1]) - 1], forms.slice(2));
    if (echoed) return { text: echoed };
    if (name === '') return { gap: 'a secret, or a piece of one, that no variable can put back' };
    const value = Object.hasOwn(this.env, name) ? this.env[name] : undefined;
    if (!value) return { gap: `the value of ${name}, which is unset` };
    if (keys.some((key) => value.includes(key))) {
      const dummy = `if it was recorded with a dummy key, such as "test", set ${name} to that`;
      return { gap: `the value of ${name}, which is now a provider's key and is never put back (${dummy})` };
    }
    const text = inForms(value, forms);
    return text ? { text } : { gap: `a form of ${name} that cannot be put back` };
  }

  /** The credentials in a request that no variable holds, in order. */
  private shapesIn(request: Fields): string[] {
    const found = new Set<string>();
    mapFields(request, (leaf) => {
      const text = String(leaf);
      for (const span of this.secrets.find(text)) found.add(text.slice(...span));
      return leaf;
    });
    return [...found].filter((text) => this.secrets.findKnown(text).length === 0);
  }

  private hideText(text: string, asked?: string[]): string {
    const literal = (from: number, to?: number): string => text.slice(from, to).replaceAll(OPENING, LITERAL_OPENING);
    let result = '';
    let at = 0;
    for (const [start, end] of asked?.length === 0 ? this.secrets.findKnown(text) : this.secrets.find(text)) {
      const span = text.slice(start, end);
      result += literal(at, start) + (echoOf(span, asked ?? []) ?? this.placeholdersFor(span));
      at = end;
    }
    return result + literal(at);
  }

  /** A span is several secrets where they touch. */
  private placeholdersFor(span: string): string {
    let result = '';
    for (let at = 0; at < span.length;) {
      const [spelling, label] = this.labelAt(span, at) ?? [span, `|${OTHER}`];
      result += `${OPENING}${label}}}`;
      at += spelling.length;
    }
    return result;
  }

  private labelAt(span: string, at: number): [spelling: string, label: string] | undefined {
    for (const pair of this.labels) if (span.startsWith(pair[0], at)) return pair;
    return undefined;
  }
}

function echoOf(span: string, asked: string[]): string | undefined {
  for (const forms of [[], ['json']]) {
    const index = asked.findIndex((each) => inForms(each, forms) === span);
    if (index >= 0) return `${OPENING}${['', ASKED, index + 1, ...forms].join('|')}}}`;
  }
  return undefined;
}

/** Leaves out dummies. */
function realKeysIn(keys: Record<string, string | undefined>): string[] {
  return secretsIn(keys).map(({ value }) => value.trim() || value);
}

function filledIn(stored: Fields, fill: (placeholder: string, label: string) => string): Fields {
  return mapFields(stored, (leaf) => {
    if (typeof leaf === 'number') return leaf;
    if (!leaf.startsWith(NUMBER)) return leaf.replace(PLACEHOLDER, fill);
    const text = leaf.slice(NUMBER.length).replace(PLACEHOLDER, fill);
    return Number.isFinite(Number(text)) ? Number(text) : NUMBER + text;
  });
}

function inForms(value: string | undefined, forms: string[]): string | undefined {
  return forms.reduce((text, form) => text && FORMS.get(form)?.(text), value);
}

type Change = (leaf: string | number) => string | number;

/** Changes every text, number and key under the fields, whose own names are the format's. */
export function mapFields(fields: Fields, change: Change): Fields {
  const map = (value: Json | undefined): Json => {
    if (typeof value === 'string' || typeof value === 'number') return change(value);
    if (typeof value !== 'object' || value === null) return value ?? null;
    if (Array.isArray(value)) return value.map(map);
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [change(key), map(each)]));
  };
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, map(value)]));
}
