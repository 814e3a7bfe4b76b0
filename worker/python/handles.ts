import { runInNewContext } from 'node:vm';
import { Float, PyObject } from './values';

const MIN_COLLECTION_INTERVAL_MS = 200;
/** Forced collections take at most about one part in this many of the run. */
const COLLECTION_COST_RATIO = 40;

type HandleTag = Pick<PyObject, 'type' | 'exact' | 'copy'> & { $h: number };

/**
 * Turns the kernel's tags into values, and finds the handles that nothing holds any more.
 *
 * A handle is small here however large its object is there, so V8 sees no reason to collect. While handles are being
 * made we ask it to, which bounds Python's garbage by what the program can allocate in one interval.
 */
export class Handles {
  private unused: number[] = [];
  private readonly registry = new FinalizationRegistry<number>((handle) => this.unused.push(handle));
  private intervalMs = MIN_COLLECTION_INTERVAL_MS;
  private collector?: () => void;
  private collection?: NodeJS.Timeout;

  /** Replaces the tags within `message`, in place. */
  revive(message: unknown): unknown {
    if (typeof message !== 'object' || message === null) return message;
    if (Array.isArray(message)) {
      for (let at = 0; at < message.length; at++) message[at] = this.revive(message[at]);
      return message;
    }
    const record = message as Record<string, unknown>;
    if (typeof record.$f === 'string') return Float.parse(record.$f);
    if (typeof record.$h === 'number') return this.adopt(record as unknown as HandleTag);
    for (const key in record) record[key] = this.revive(record[key]);
    return record;
  }

  takeUnused(): number[] | undefined {
    if (this.unused.length === 0) return undefined;
    const taken = this.unused;
    this.unused = [];
    return taken;
  }

  private adopt({ $h: handle, type, exact, copy }: HandleTag): PyObject {
    const object = new PyObject(handle, type, exact, copy);
    this.registry.register(object, handle);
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
    const started = performance.now();
    this.collector();
    this.intervalMs = Math.max(MIN_COLLECTION_INTERVAL_MS, (performance.now() - started) * COLLECTION_COST_RATIO);
    this.collection = undefined;
  }
}
