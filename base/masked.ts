/** The type of text that may leave. Only this file and `secrets.ts` make it, which a lint rule holds. */

declare const brand: unique symbol;

/** Text that has passed the masker, or is written in our source. A part of such a text is masked too. */
export type Masked = {
  readonly [brand]: true;
  slice(start: number, end?: number): Masked;
  toWellFormed(): Masked;
} & string;

/** Clients send these back, or open files and start commands by them, so they must stay exact. */
type AddressField =
  'path' | 'source' | 'sources' | 'dataId' | 'evaluateName' | 'targets' | 'progressId' | 'cwd' | 'args' | 'env';
/** These hold our own constants, which DAP types as any string. */
type KeywordField = 'reason' | 'category' | 'presentationHint' | 'areas' | 'capabilities' | 'data';

/** A message whose every text, at any depth, is masked or has a literal type. */
export type Outgoing<Message> = {
  [Field in keyof Message]: Field extends AddressField | KeywordField ? Message[Field] : OutgoingValue<Message[Field]>;
};

type OutgoingValue<Value> = unknown extends Value
  ? never
  : Value extends string
    ? OutgoingText<Value>
    : Outgoing<Value>;

/** A record needs no field when its key is `string` or a pattern, and needs one when its key is a literal. */
type OutgoingText<Text extends string> = Record<never, never> extends Record<Text, true> ? Masked : Text;

/** A template of our own words around numbers, literals and masked text. */
export function masked<Parts extends (string | number)[]>(
  words: TemplateStringsArray,
  ...parts: Parts & Outgoing<Parts>
): Masked {
  return words.reduce((text, word, at) => `${text}${parts[at - 1]}${word}`) as Masked;
}

/** Encrypted bytes show nothing, and masking a chance match would destroy them. */
export const ciphertext = (encrypted: Buffer): Masked => encrypted.toString('base64') as Masked;

/** Media in Base64, whose bytes have been searched for secrets. Masking a chance match would destroy it. */
export const searchedMedia = (base64: string): Masked => base64 as Masked;

/** For what another session of our own adapter has sent. */
export const alreadyMasked = <Value>(value: Value): OutgoingValue<Value> => value as OutgoingValue<Value>;
