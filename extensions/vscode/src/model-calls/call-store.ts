/** One run's calls, in memory. They are taken whole as they happen, since the adapter is gone once the run ends. */
import { limits } from '../../../../base/limits';
import { listed } from '../../../../pages/calls/listed';
import { type CallMedia, MediaRoom, withoutRoom } from '../../../../worker/protocol/media';
import type { CallDetails, ListedCall } from './messages';

export class CallStore {
  firstId = 1;
  private readonly summaries = new Map<number, ListedCall>();
  /** As JSON, the least recently changed first. */
  private readonly texts = new Map<number, string>();
  private chars = 0;
  private readonly media = new Map<number, CallMedia[] | undefined>();
  private readonly mediaRoom = new MediaRoom();

  get ids(): Iterable<number> {
    return this.summaries.keys();
  }

  summary(id: number): ListedCall | undefined {
    return this.summaries.get(id);
  }

  details(id: number): CallDetails | undefined {
    const text = this.texts.get(id);
    if (text) return { ...(JSON.parse(text) as CallDetails), media: this.media.get(id) };
    const summary = this.summary(id);
    return summary && { ...summary, attempts: undefined, dropped: 'The texts of this call made room for newer ones.' };
  }

  update(call: CallDetails): void {
    const { id } = call;
    if (id < this.firstId) return;
    this.summaries.set(id, listed(call));
    const text = JSON.stringify({ ...call, media: undefined });
    this.dropTexts(id);
    if (call.media) this.media.set(id, call.media);
    for (const evicted of this.mediaRoom.take(id, call.media))
      if (this.media.has(evicted)) this.media.set(evicted, withoutRoom(this.media.get(evicted)));
    this.texts.set(id, text);
    this.chars += text.length;

    for (; this.summaries.size > limits.modelCalls; this.firstId++) {
      this.summaries.delete(this.firstId);
      this.dropTexts(this.firstId);
    }
    for (const oldest of this.texts.keys()) {
      if (this.chars <= limits.modelCallChars) break;
      this.dropTexts(oldest);
    }
  }

  private dropTexts(id: number): void {
    this.chars -= this.texts.get(id)?.length ?? 0;
    this.texts.delete(id);
    this.media.delete(id);
  }
}
