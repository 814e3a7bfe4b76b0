/** Answers for an editor to hold between sessions. They are not masked, so they leave only encrypted. */
import { limits } from '../../../base/limits';
import { ciphertext, type Masked } from '../../../base/masked';
import type { SavedAnswers } from '../calls/kept-answers';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export type Sealed = SavedAnswers & { hashSeed: string };

// Loaded on first use, so that no launch waits for them.
const crypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');
const zlib = (): typeof import('node:zlib') => process.getBuiltinModule('node:zlib');

const keyOf = (text: string): Buffer => crypto().createHash('sha256').update(text).digest();

/** It has to fit into a launch request, so the oldest answers give way. */
export function seal(saved: Sealed, key: string): Masked {
  const packed = zlib().gzipSync(JSON.stringify(saved), { level: 1 });
  const excess = packed.length / (limits.dapBodyBytes * 0.7);
  if (excess > 1) {
    const cut = Math.ceil(saved.answers.length * (1 - 0.9 / excess));
    const calls = saved.answers.length > 0 ? saved.calls : [];
    return seal({ ...saved, calls, answers: saved.answers.slice(cut), dropped: saved.dropped + cut }, key);
  }
  const nonce = crypto().randomBytes(NONCE_BYTES);
  const cipher = crypto().createCipheriv(CIPHER, keyOf(key), nonce);
  const body = Buffer.concat([cipher.update(packed), cipher.final()]);
  return ciphertext(Buffer.concat([nonce, cipher.getAuthTag(), body]));
}

/** Undefined unless it was sealed with this key. */
export function unseal(text: string, key: string): Sealed | undefined {
  const bytes = Buffer.from(text, 'base64');
  try {
    const decipher = crypto().createDecipheriv(CIPHER, keyOf(key), bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const packed = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
    return JSON.parse(
      zlib()
        .gunzipSync(packed, { maxOutputLength: 8 * limits.keptAnswerChars })
        .toString(),
    ) as Sealed;
  } catch {
    return undefined;
  }
}
