/** Reads a run's events, from blocks in memory or in a file. It keeps only a few of them decoded. */
import { type BlockStore, DamagedBlock } from './block';
import { DecodedBlock, type DecodedScope, type Version } from './decoder';
import type { EventId, HistoryEvent, PastScope, PastVariable, ValueEvent } from './events';

const DECODED_BLOCKS = 6;

export class History {
  /** The one that was used last comes first. */
  private readonly decoded: DecodedBlock[] = [];
  /** Where each capture was settled, as far as `searchedTo`. */
  private readonly answers = new Map<string, EventId>();
  private searchedTo = 0;

  constructor(private readonly store: BlockStore) {}

  /** Above 0 when older events are gone. */
  get first(): EventId {
    return this.store.starts[0] ?? this.end;
  }

  get end(): EventId {
    return this.store.end;
  }

  event(id: EventId): HistoryEvent | undefined {
    const block = this.blockBefore(id);
    return block?.events[id - block.first];
  }

  /** Starts with the event `from`, or else with the nearest that is kept in that direction. */
  *walk(from: EventId, direction: 1 | -1): Generator<HistoryEvent, void> {
    let id = direction > 0 ? Math.max(from, this.first) : Math.min(from, this.end - 1);
    for (let block; id < this.end && (block = this.blockBefore(id));) {
      if (direction < 0) id = Math.min(id, block.end - 1);
      else if (id >= block.end) id = this.store.starts[countUpTo(this.store.starts, id, Number)] ?? this.end;
      for (; id >= block.first && id < block.end; id += direction) {
        const event = block.events[id - block.first];
        if (event) yield event;
      }
      if (direction > 0) id = Math.max(id, this.first);
    }
  }

  /**
   * As they were just after the event `at`, in the order of their declarations. `scope` must be that event's, or one
   * that it leads to.
   */
  variables(at: EventId, scope: PastScope): PastVariable[] {
    const { variables = [] } = scope as DecodedScope;
    return [...variables].flatMap(([name, versions]) => variableAt(at, name, versions) ?? []);
  }

  /** The same for one name, which may be that of a scope around this one. */
  find(at: EventId, scope: PastScope, name: string): PastVariable | undefined {
    for (let each: PastScope | undefined = scope; each; each = each.parent) {
      const variable = variableAt(at, name, (each as DecodedScope).variables?.get(name) ?? []);
      if (variable) return variable;
    }
    return undefined;
  }

  /** The event that settled a capture, if that has happened. */
  answerTo(callId: number, name: string): ValueEvent | undefined {
    const key = `${callId} ${name}`;
    for (const event of this.walk(this.answers.has(key) ? this.end : this.searchedTo, 1)) {
      this.searchedTo = event.id + 1;
      if (event.kind !== 'value' || event.how !== 'answered' || !event.capture) continue;
      const found = `${event.capture.callId} ${event.capture.name}`;
      if (!this.answers.has(found)) this.answers.set(found, event.id);
      if (found === key) break;
    }
    return this.event(this.answers.get(key) ?? this.end) as ValueEvent | undefined;
  }

  /** The last block that starts at `id` or before. */
  private blockBefore(id: EventId): DecodedBlock | undefined {
    const { store, decoded } = this;
    if (!(id >= this.first && id < store.end)) return undefined;
    const [latest] = decoded;
    if (latest && id >= latest.first && id < latest.end) return latest;
    const index = countUpTo(store.starts, id, Number) - 1;
    const at = decoded.findIndex(({ first }) => first === store.starts[index]);
    const block = (at >= 0 && decoded.splice(at, 1)[0]) || new DecodedBlock(store.read(index));
    if (block.first !== store.starts[index]) throw new DamagedBlock('a block is not where it is listed');
    if (at >= 0 && id >= block.end) block.extend(store.read(index));
    decoded.unshift(block);
    decoded.splice(DECODED_BLOCKS);
    return block;
  }
}

function variableAt(at: EventId, name: string, versions: Version[]): PastVariable | undefined {
  const version = versions[countUpTo(versions, at, ({ since }) => since) - 1];
  if (!version) return undefined;
  const { event, value, capture, line, staleAt } = version;
  return { name, event, value, capture, takenAtLine: staleAt <= at ? line : undefined };
}

/** How many of the items, whose ids ascend, have one that is at most `id`. */
function countUpTo<Item>(items: readonly Item[], id: EventId, idOf: (item: Item) => EventId): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (idOf(items[middle] as Item) <= id) low = middle + 1;
    else high = middle;
  }
  return low;
}
