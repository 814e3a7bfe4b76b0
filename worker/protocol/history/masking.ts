/** Makes a block fit to be stored. In memory it is not masked, so that conditions in the past see the real values. */
import { pythonString } from '../../../base/secret-spellings';
import { type Secrets, TRUNCATED, VALUE_MARKER } from '../../../base/secrets';
import type { Sensitivity } from '../../../base/sensitivity';
import { budgets } from '../budgets';
import { childSensitivities, isHidden, withOwnNames } from '../rows';
import { redactedData } from '../shown-text';
import { type Block, VALUE, WITH_VALUE } from './block';
import { type Copy, readCopy, standIn } from './copies';
import { RecordReader } from './records';

/** The short form of a list of numbers. None of these characters can spell a credential's shape. */
const NUMBERS = /^\[\d+,"(?:int|float)","[-\d., ]*"\]$/;
/** The data of a mark is wrapped in this field, and that of a copy is not. */
const MARK_START = '{"mark":';

/** Hides known secrets, credentials by their shape, and the entries of objects by their names. It can be repeated. */
export function maskBlock(block: Block, secrets: Secrets): Block {
  const maskData = (json: string): string => {
    if (json.startsWith(MARK_START)) return maskedJson(json, secrets);
    if (!secrets.mayBeNumber && NUMBERS.test(json)) return json;
    return maskCopy(json, 'none', secrets);
  };
  return {
    ...block,
    bytes: secrets.mayBeNumber ? withoutSecretNumbers(block.bytes, secrets) : block.bytes,
    texts: block.texts.map((text) => secrets.mask(text)),
    data: block.data.map(maskData),
  };
}

/** For the value of a variable whose name has this sensitivity. */
export function maskCopy(json: string, sensitivity: Sensitivity, secrets: Secrets): string {
  let isChanged = false;
  const noted = (before: string, after: string): string => {
    isChanged ||= before !== after;
    return after;
  };
  const mask = (text: string): string => noted(text, secrets.maskStored(text));

  function masked(copy: Copy, byName: Sensitivity): Copy {
    const own = withOwnNames(copy, byName);
    const type = mask(copy.type);
    if (isHidden(copy, own)) return standIn(type, noted('', VALUE_MARKER));
    const { text, ownName, members, children } = copy;
    if (text !== undefined && text.length > budgets.stringChars && !copy.standIn) {
      // The rest was copied only to recognise a secret that crosses the cut, and may itself end inside one.
      const head = secrets.withoutLastStart(secrets.clip(text, budgets.stringChars));
      const shown = (copy.base ?? type) === 'str' ? pythonString(head.replace(/[\ud800-\udbff]$/, '')) : head;
      copy.text = noted(text, head.length < budgets.stringChars ? shown + TRUNCATED : `${head} `);
      if (head.length < budgets.stringChars) copy.standIn = true;
    } else if (text !== undefined) copy.text = mask(text);
    if (ownName !== undefined) copy.ownName = mask(ownName);
    if (members) copy.members = masked(members, own);
    const sensitivities = childSensitivities(copy, own);
    copy.children = children?.map(([name, access, child], at) => {
      const isUncut = name.length > budgets.stringChars && !name.endsWith(TRUNCATED);
      const shown = mask(isUncut ? noted(name, secrets.maskUpTo(name, budgets.stringChars)) : name);
      return [shown, shown === name ? access : null, masked(child, sensitivities[at] ?? own)];
    });
    return Object.assign(copy, { type });
  }
  const copy = masked(readCopy(json), sensitivity);
  return isChanged ? JSON.stringify(copy) : json;
}

function maskedJson(json: string, secrets: Secrets): string {
  return JSON.stringify(redactedData(JSON.parse(json)), (_, value: unknown) => {
    if (typeof value === 'string') return secrets.maskStored(value);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [secrets.mask(name), item]));
  });
}

/** Overwrites each with a zero of the same length. */
function withoutSecretNumbers(original: Uint8Array, secrets: Secrets): Uint8Array {
  const bytes = Uint8Array.from(original);
  const reader = new RecordReader(bytes);
  for (let kind; (kind = reader.next()) !== undefined;) {
    const start = reader.at;
    const tag = WITH_VALUE.includes(kind) && reader.number();
    if (tag !== VALUE.int && tag !== VALUE.negativeInt && tag !== VALUE.float) continue;
    const number = tag === VALUE.float ? reader.float() : reader.number() * (tag === VALUE.int ? 1 : -1);
    const text = tag === VALUE.float && Number.isInteger(number) ? number.toFixed(1) : String(number);
    if (secrets.findKnown(text).length === 0) continue;
    bytes[start] = tag === VALUE.float ? VALUE.hiddenFloat : VALUE.hiddenInt;
    bytes.fill(0x80, start + 1, reader.at - 1)[reader.at - 1] = 0;
  }
  return bytes;
}
