/** Turns a block into events. It may come from a stranger, so every reference in it is checked. */
import { type Block, DamagedBlock, FIRST_EVENT, FLAG, RECORD, VALUE } from './block';
import {
  CHANGES,
  type EventId,
  type HistoryEvent,
  NO_EVENT,
  type Origins,
  type PastCapture,
  type PastScope,
  type PastValue,
  type Placed,
} from './events';
import { RecordReader } from './records';

/** A value that a variable has from one moment on. */
export interface Version {
  event: EventId;
  since: EventId;
  value: PastValue;
  capture: PastCapture | undefined;
  line: number;
  /** The first moment by which Python had run again. */
  staleAt: EventId;
}

export interface DecodedScope extends PastScope {
  /** In the order of their declarations, each with its versions in this block. */
  variables: Map<string, Version[]> | undefined;
  /** Its latest place in this block. */
  place: Place | undefined;
}

type Place = Pick<Placed, 'statement' | 'line' | 'column'>;

const NO_ORIGINS: Origins = [];

export class DecodedBlock {
  /** By id, from `first`. An event of an unknown kind leaves a gap. */
  readonly events: (HistoryEvent | undefined)[] = [];
  private readonly scopes: DecodedScope[] = [];
  private reader = new RecordReader(new Uint8Array());
  private lane = 0;
  private job = 0;
  /** Its latest place is the current one. */
  private scope: DecodedScope | undefined;
  /** The copies that were taken since Python last ran. */
  private fresh: Version[] = [];

  constructor(private block: Block) {
    this.extend(block);
  }

  get first(): EventId {
    return this.block.first;
  }

  get end(): EventId {
    return this.block.first + this.events.length;
  }

  /** Reads what the block has gained. */
  extend(block: Block): void {
    this.block = block;
    this.reader = new RecordReader(block.bytes, this.reader.end);
    for (let kind; (kind = this.reader.next()) !== undefined;) {
      if (kind < FIRST_EVENT) this.readContext(kind);
      else if (this.events.push(this.readEvent(kind)) > block.count) break;
    }
    if (this.events.length !== block.count) throw new DamagedBlock('a block does not have the events that it counts');
  }

  private readContext(kind: number): void {
    const { reader } = this;
    switch (kind) {
      case RECORD.lane:
        this.lane = reader.number();
        this.job = this.earlierEvent(reader.number());
        return;
      case RECORD.place: {
        const field = reader.number();
        return this.readPlace(field === 0 ? NO_EVENT : this.earlierEvent(field));
      }
      case RECORD.block: {
        const id = this.earlierEvent(reader.number());
        return void this.addBlock(id, this.scopeAt(reader.number()));
      }
      case RECORD.invocation:
        return this.readInvocation();
      case RECORD.kept:
        return this.readKept();
      case RECORD.python:
        for (const version of this.fresh.splice(0)) version.staleAt = this.end;
    }
  }

  private readPlace(statement: EventId): void {
    const { reader } = this;
    this.scope = this.scopeAt(reader.number());
    this.scope.place = { statement, line: reader.number(), column: reader.number() };
  }

  private addBlock(id: EventId, parent: PastScope): PastScope {
    const scope = { id, parent, frame: parent.frame, variables: undefined, place: undefined };
    this.scopes.push(scope);
    return scope;
  }

  private readInvocation(): void {
    const { reader } = this;
    const id = this.earlierEvent(reader.number());
    const parent = this.optionalScope();
    const name = this.itemOf(this.block.texts);
    const path = this.itemOf(this.block.paths);
    const isPython = reader.number() === 1;
    const scope = this.optionalScope();
    const caller = scope && { scope, line: reader.number(), column: reader.number() };
    const frame = { name, path, isPython, depth: scope ? scope.frame.depth + 1 : 0, caller };
    this.scopes.push({ id, parent, frame, variables: undefined, place: undefined });
  }

  private readKept(): void {
    const { reader } = this;
    const value = this.readValue();
    const capture = this.readCapture();
    const versions = versionsOf(this.scopeAt(reader.number()), this.itemOf(this.block.texts));
    const event = this.earlierEvent(reader.number());
    const line = reader.number();
    const isStale = reader.number() === 1;
    this.addVersion(versions, { event, since: event, value, capture, line, staleAt: isStale ? event : Infinity });
  }

  private readEvent(kind: number): HistoryEvent | undefined {
    const { reader, end: id } = this;
    if (kind === RECORD.statement) this.readPlace(id);
    else if (kind === RECORD.branch) this.scope = this.scopeAt(reader.number());
    const { lane, job, scope } = this;
    if (!scope?.place) throw new DamagedBlock('an event has no place');
    const { statement, line, column } = scope.place;
    // Spreading the place would take several times as long.
    if (kind === RECORD.statement) return { kind: 'statement', id, statement, lane, job, scope, line, column };
    if (kind === RECORD.scope || kind === RECORD.branch) {
      const opened = kind === RECORD.scope ? this.scopeAt(reader.number()) : this.addBlock(id, scope);
      const pass = reader.number();
      const isElse = reader.number() === 1;
      const from = this.readOrigins();
      return { kind: 'scope', id, statement, lane, job, scope, line, column, opened, pass, isElse, from };
    }
    if (kind === RECORD.value) {
      const value = this.readValue();
      const capture = this.readCapture();
      const owner = this.scopeAt(reader.number());
      const name = this.itemOf(this.block.texts);
      const how = CHANGES[reader.number()] ?? 'seen';
      const flags = reader.number();
      const from = this.readOrigins();
      const versions = versionsOf(owner, name);
      const previous = versions.at(-1)?.event ?? NO_EVENT;
      const isReplaced = (flags & FLAG.isReplaced) !== 0;
      const since = flags & FLAG.isFromStart ? statement : id;
      if (!isReplaced) this.addVersion(versions, { event: id, since, value, capture, line, staleAt: Infinity });
      // prettier-ignore
      return { kind: 'value', id, statement, lane, job, scope, line, column, owner, name, how, value, capture, isReplaced, previous, from };
    }
    return this.readRareEvent(kind, { id, statement, lane, job, scope, line, column });
  }

  private readRareEvent(kind: number, placed: Placed): HistoryEvent | undefined {
    const { reader, block } = this;
    switch (kind) {
      case RECORD.return: {
        const value = this.readValue();
        this.readCapture();
        return { kind: 'return', ...placed, value, from: this.readOrigins() };
      }
      case RECORD.call: {
        const call = reader.number();
        const phase = reader.number() === 1 ? 'ended' : 'made';
        return { kind: 'call', ...placed, call, phase, from: this.readOrigins() };
      }
      case RECORD.mark: {
        const name = this.itemOf(block.texts);
        const json = this.itemOf(block.data);
        return {
          kind: 'mark',
          ...placed,
          name,
          from: this.readOrigins(),
          get data() {
            return parseData(json);
          },
        };
      }
      default:
        return undefined;
    }
  }

  private readValue(): PastValue {
    const { reader, block } = this;
    const tag = reader.number();
    if (tag === VALUE.float) return { kind: 'float', value: reader.float() };
    if (tag === VALUE.text) return { kind: 'scalar', value: this.itemOf(block.texts) };
    if (tag === VALUE.copy) return { kind: 'copy', json: this.itemOf(block.data) };
    if (tag === VALUE.missing) return { kind: 'missing', type: this.itemOf(block.texts) };
    const size = reader.number();
    switch (tag) {
      case VALUE.int:
      case VALUE.negativeInt:
        return { kind: 'scalar', value: tag === VALUE.int ? size : -size };
      case VALUE.none:
        return { kind: 'scalar', value: null };
      case VALUE.false:
      case VALUE.true:
        return { kind: 'scalar', value: tag === VALUE.true };
      case VALUE.pending:
        return { kind: 'pending' };
      case VALUE.failed:
        return { kind: 'failed' };
      case VALUE.hiddenInt:
      case VALUE.hiddenFloat:
        return { kind: 'hidden', type: tag === VALUE.hiddenInt ? 'int' : 'float' };
      default:
        return { kind: 'missing', type: 'object' };
    }
  }

  private readCapture(): PastCapture | undefined {
    const callId = this.reader.number();
    return callId === 0 ? undefined : { name: this.itemOf(this.block.texts), callId };
  }

  /** Each is earlier than its event, so following them always ends. */
  private readOrigins(): Origins {
    const count = this.reader.number();
    if (count === 0) return NO_ORIGINS;
    const origins: number[] = [];
    while (origins.length < count) {
      const field = this.reader.number();
      if (field < 2) throw new DamagedBlock('an event comes from itself');
      const id = this.earlierEvent(Math.floor(field / 2));
      origins.push(field % 2 === 1 ? -id - 1 : id);
    }
    return origins;
  }

  private addVersion(versions: Version[], version: Version): void {
    version.since = Math.max(version.since, versions.at(-1)?.since ?? NO_EVENT);
    versions.push(version);
    if (version.value.kind === 'copy' && version.staleAt === Infinity) this.fresh.push(version);
  }

  private earlierEvent(field: number): EventId {
    const id = field % 2 === 0 ? this.end - field / 2 : this.first - (field + 1) / 2;
    if (id < 0) throw new DamagedBlock('a record names an event before the first');
    return id;
  }

  private optionalScope(): DecodedScope | undefined {
    const field = this.reader.number();
    return field === 0 ? undefined : this.scopeAt(field - 1);
  }

  private scopeAt(field: number): DecodedScope {
    const { scopes } = this;
    const scope = scopes[field % 2 === 0 ? field / 2 : scopes.length - (field + 1) / 2];
    if (!scope) throw new DamagedBlock('a record names a scope that its block lacks');
    return scope;
  }

  private itemOf(table: string[]): string {
    const item = table[this.reader.number()];
    if (item === undefined) throw new DamagedBlock('a record names a text that its block lacks');
    return item;
  }
}

function versionsOf(scope: DecodedScope, name: string): Version[] {
  let versions = scope.variables?.get(name);
  if (!versions) (scope.variables ??= new Map()).set(name, (versions = []));
  return versions;
}

function parseData(json: string): unknown {
  try {
    return (JSON.parse(json) as { mark: unknown }).mark;
  } catch {
    throw new DamagedBlock('the data of an event is not JSON');
  }
}
