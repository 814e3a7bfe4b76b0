/** The images and audio that a call's record holds, and what keeps their bytes private and bounded. */
import type { Secrets } from '../../base/secrets';

export interface CallMedia {
  /** Whether the prompt attached it or the model made it. */
  role: 'prompt' | 'answer';
  /** An attachment's id, or the variable that an answer fills in. */
  name: string;
  type: string;
  /** In bytes. Absent for a URL. */
  size?: number;
  /** Where there is none, `missing` says why. */
  base64?: string;
  missing?: string;
}

/** In characters of Base64. They are apart from the limits on texts, so that no text gives way to a picture. */
export const mediaBudgets = {
  /** Leaves room for the call's texts in one frame of a trace. */
  callChars: 28 * 1024 * 1024,
  /** In a session, and again in a trace. */
  runChars: 96 * 1024 * 1024,
} as const;

export const NO_ROOM = 'there was no room for its bytes';

export const mediaChars = (media: readonly CallMedia[] = []): number =>
  media.reduce((sum, { base64 = '' }) => sum + base64.length, 0);

export function withoutBase64(media: CallMedia, missing: string): CallMedia {
  const { base64, ...facts } = media;
  return base64 === undefined ? media : { ...facts, missing };
}

export const withoutRoom = (media: readonly CallMedia[] | undefined): CallMedia[] | undefined =>
  media?.map((each) => withoutBase64(each, NO_ROOM));

/** Media cannot be masked in part, so what holds a secret is left out whole. */
export const holdsSecret = (base64: string, secrets: Secrets): boolean =>
  secrets.find(Buffer.from(base64, 'base64').toString()).length > 0;

export const withoutSecret = (media: CallMedia, secrets: Secrets): CallMedia =>
  media.base64 && holdsSecret(media.base64, secrets) ? withoutBase64(media, 'its bytes hold a secret') : media;

/** Counts the bytes that calls hold, for a store that keeps the latest. */
export class MediaRoom {
  /** By call, the least recently changed first. */
  private readonly sizes = new Map<number, number>();
  private chars = 0;

  /** Gives the calls that must now give up their bytes. */
  take(id: number, media: readonly CallMedia[] | undefined): number[] {
    this.release(id);
    const size = mediaChars(media);
    if (size > 0) this.sizes.set(id, size);
    this.chars += size;
    const evicted: number[] = [];
    for (const oldest of this.sizes.keys()) {
      if (this.chars <= mediaBudgets.runChars) break;
      this.release(oldest);
      evicted.push(oldest);
    }
    return evicted;
  }

  private release(id: number): void {
    this.chars -= this.sizes.get(id) ?? 0;
    this.sizes.delete(id);
  }
}
