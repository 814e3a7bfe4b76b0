import { runInNewContext } from 'node:vm';
import type { Readings } from './readings';
import { Float, type ObjectOwner, PyObject } from './values';

const MIN_COLLECTION_INTERVAL_MS = 200;
/** Forced collections take at most about one part in this many of the run. */
const COLLECTION_COST_RATIO = 40;

type HandleTag = Pick<PyObject, 'type' | 'exact' | 'copy'> & { $h: number };

/**
 * Turns the kernel's tags into values and back, and finds the handles that nothing holds any more.
 *
 * Most are found by their count of holds. The rest are left to V8, which sees no reason to collect, since a handle is
 * small here however large its object is there. So while handles are being made we ask it to.
 */
export class Handles implements ObjectOwner {
  /** Whether releasing the unused ones could run the program's code. */
  mayFinalize = false;
  /** In the order in which they lost their last hold. */
  private dropped: PyObject[] = [];
  private collected: number[] = [];
  private inMessage: PyObject[] = [];
  /** Made since the last collection. Most are released by then, and never need the registry, which is slow. */
  private readonly young = new Set<PyObject>();
  private readonly registry = new FinalizationRegistry<number>((handle) => {
    this.collected.push(handle);
    this.readings.expire();
  });
  private intervalMs = MIN_COLLECTION_INTERVAL_MS;
  private collector?: () => void;
  private collection?: NodeJS.Timeout;

  constructor(private readonly readings: Readings) {}

  get hasUnused(): boolean {
    return this.dropped.length > 0 || this.collected.length > 0;
  }

  /** Replaces the tags within `message`, in place, and adds the objects to `made`. */
  revive(message: unknown, made?: PyObject[]): unknown {
    if (typeof message !== 'object' || message === null) return message;
    if (Array.isArray(message)) {
      for (let at = 0; at < message.length; at++) message[at] = this.revive(message[at], made);
      return message;
    }
    const record = message as Record<string, unknown>;
    if (typeof record.$f === 'string') return Float.parse(record.$f);
    if (typeof record.$h === 'number') return this.adopt(record as unknown as HandleTag, made);
    for (const key in record) record[key] = this.revive(record[key], made);
    return record;
  }

  /** Gives the message as JSON, and the objects that it names. */
  encode(message: unknown): [line: string, named: PyObject[]] {
    const named = (this.inMessage = []);
    const line = JSON.stringify(message);
    this.inMessage = [];
    return [line, named];
  }

  /** The caller must have the kernel release them. */
  takeUnused(): number[] {
    const taken = this.collected;
    for (const object of this.dropped) {
      if (object.holds > 0 || object.isReleased) continue;
      object.isReleased = true;
      this.young.delete(object);
      taken.push(object.handle);
    }
    this.dropped = [];
    this.collected = [];
    this.mayFinalize = false;
    return taken;
  }

  unheld(object: PyObject): void {
    this.dropped.push(object);
    if (this.readings.unheld(object)) this.mayFinalize = true;
  }

  mentioned(object: PyObject): void {
    this.inMessage.push(object);
  }

  private adopt({ $h: handle, type, exact, copy }: HandleTag, made?: PyObject[]): PyObject {
    const object = new PyObject(handle, type, exact, copy, this);
    made?.push(object);
    this.young.add(object);
    this.collection ??= setTimeout(() => void this.collect(), this.intervalMs).unref();
    return object;
  }

  private async collect(): Promise<void> {
    if (!this.collector) {
      const { setFlagsFromString } = await import('node:v8');
      // Only for a moment, since V8 accepts no code cache while a flag differs.
      setFlagsFromString('--expose-gc');
      this.collector = runInNewContext('gc') as () => void;
      setFlagsFromString('--no-expose-gc');
    }
    for (const object of this.young) this.registry.register(object, object.handle);
    this.young.clear();
    const started = performance.now();
    this.collector();
    this.intervalMs = Math.max(MIN_COLLECTION_INTERVAL_MS, (performance.now() - started) * COLLECTION_COST_RATIO);
    this.collection = undefined;
  }
}
