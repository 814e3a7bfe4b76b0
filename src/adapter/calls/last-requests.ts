/** What a run's calls need, beside their records, to be asked again. It is not masked, and goes only to a worker. */
import { limits } from '../../../base/limits';
import type { RequestPlace } from '../../../worker/protocol/samples';

export class LastRequests {
  /** The program's environment, as it is now. */
  place: RequestPlace | undefined;
  private readonly places = new Map<number, RequestPlace | undefined>();
  /** The oldest first. */
  private readonly rests = new Map<number, string>();
  private chars = 0;

  of(id: number): { place?: RequestPlace; rest?: string } {
    return { place: this.places.get(id) ?? this.place, rest: this.rests.get(id) };
  }

  /** A program may change its provider's variables between calls. */
  noteRunning(id: number): void {
    this.places.set(id, this.place);
    this.places.delete(id - limits.modelCalls);
  }

  keep(id: number, rest: string): void {
    this.remove(id);
    this.rests.set(id, rest);
    this.chars += rest.length;
    for (const oldest of this.rests.keys()) {
      if (this.chars <= limits.lastRequestChars) break;
      this.remove(oldest);
    }
  }

  private remove(id: number): void {
    this.chars -= this.rests.get(id)?.length ?? 0;
    this.rests.delete(id);
  }
}
