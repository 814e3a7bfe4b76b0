/** Writes events as the records that `protocol/history/block.ts` lists, and repeats in each block what they refer to. */
import { RECORD, VALUE } from '../../protocol/history/block';
import { type EventId, NO_EVENT, type Origins } from '../../protocol/history/events';
import type { RecordWriter } from '../../protocol/history/records';
import type { Blocks } from './blocks';
import { Name, type PlaceNote, type ScopeNote, type ValueNote, type VariableNote } from './notes';

/** A block is full at either size. Small ones are quick to decode; large ones repeat less. */
const BLOCK_EVENTS = 4096;
const BLOCK_CHARS = 1024 * 1024;
/** What a block repeats lets it grow by this many times as much, so that many variables do not make each event dear. */
const ROOM_PER_REPEAT = 3;
/** A block ends before a statement, unless none comes for this many events. */
const OVERDUE_EVENTS = 16 * BLOCK_EVENTS;

export class Encoder {
  /** How often Python has run. */
  pythonRuns = 0;
  private readonly records: RecordWriter;
  private readonly names = new Map<string, Name>();
  private readonly paths = new Map<string, number>();
  /** The rest is about the open block. */
  private scopeCount = 0;
  private place: PlaceNote | undefined;
  private lane = NO_EVENT;
  private job = NO_EVENT;
  private fullAt = BLOCK_EVENTS;
  private fullAtChars = BLOCK_CHARS;

  constructor(private readonly blocks: Blocks) {
    this.records = blocks.records;
  }

  nameOf(text: string): Name {
    let name = this.names.get(text);
    if (!name) this.names.set(text, (name = new Name(text)));
    return name;
  }

  pythonStarted(): void {
    this.pythonRuns++;
    this.records.begin(RECORD.python);
    this.records.end();
  }

  statement(place: PlaceNote): void {
    const { blocks, records } = this;
    if (blocks.end >= this.fullAt || blocks.tables.chars >= this.fullAtChars) this.closeBlock();
    this.prepare(place);
    records.begin(RECORD.statement);
    this.writePlace(place);
    blocks.tables.statements++;
    blocks.end++;
  }

  scope(place: PlaceNote, opened: ScopeNote, pass: number, isElse: boolean, from: Origins): EventId {
    const { blocks, records } = this;
    const parent = place.scope;
    const isWritten = parent.written === place && parent.block === blocks.first && this.isInJob(place);
    if (isWritten && opened.parent === parent && !opened.invocation && blocks.end < this.fullAt) {
      records.begin(RECORD.branch, from.length);
      records.number(this.scopeField(parent));
      this.addScope(opened);
      this.place = place;
    } else {
      this.begin(RECORD.scope, place, from, opened);
      records.number(this.scopeField(opened));
    }
    records.number(pass);
    records.number(isElse ? 1 : 0);
    return this.end(from);
  }

  /** Before a variable of this scope changes, so that a new block has the value that it had. */
  beginValue(place: PlaceNote, owner: ScopeNote, from: Origins): void {
    this.begin(RECORD.value, place, from, owner);
  }

  endValue(value: ValueNote, owner: ScopeNote, how: number, flags: number, from: Origins): EventId {
    const { records } = this;
    this.writeValue(value);
    records.number(this.scopeField(owner));
    records.number(this.nameField(value.name));
    records.number(how);
    records.number(flags);
    return this.end(from);
  }

  returned(place: PlaceNote, value: ValueNote, from: Origins): EventId {
    this.begin(RECORD.return, place, from, place.scope);
    this.writeValue(value);
    return this.end(from);
  }

  call(place: PlaceNote, id: number, hasEnded: boolean, from: Origins): EventId {
    this.begin(RECORD.call, place, from, place.scope);
    this.records.number(id);
    this.records.number(hasEnded ? 1 : 0);
    return this.end(from);
  }

  mark(place: PlaceNote, name: string, data: unknown, from: Origins): EventId {
    const { blocks, records } = this;
    this.begin(RECORD.mark, place, from, place.scope);
    records.number(this.nameField(this.nameOf(name)));
    records.number(blocks.add(blocks.tables.data, JSON.stringify({ mark: data ?? null })));
    return this.end(from);
  }

  private begin(kind: number, place: PlaceNote, from: Origins, scope: ScopeNote): void {
    const { blocks, records } = this;
    if (blocks.end >= this.fullAt + OVERDUE_EVENTS) this.closeBlock();
    if (place !== this.place) {
      this.prepare(place);
      records.begin(RECORD.place);
      records.number(place.statement === NO_EVENT ? 0 : this.eventField(place.statement));
      this.writePlace(place);
    }
    if (scope.block !== blocks.first) this.define(scope);
    records.begin(kind, from.length);
  }

  private end(from: Origins): EventId {
    const { blocks, records } = this;
    records.number(from.length);
    for (let at = 0; at < from.length; at++) {
      const origin = from[at] as number;
      records.number(origin < 0 ? 2 * this.eventField(-origin - 1) + 1 : 2 * this.eventField(origin));
    }
    records.end();
    return blocks.end++;
  }

  private closeBlock(): void {
    this.blocks.close();
    this.paths.clear();
    this.scopeCount = 0;
    this.place = undefined;
    this.lane = NO_EVENT;
    this.fullAt = this.blocks.end + BLOCK_EVENTS;
    this.fullAtChars = BLOCK_CHARS;
  }

  private isInJob({ lane, job }: PlaceNote): boolean {
    return lane === this.lane && job === this.job;
  }

  private prepare(place: PlaceNote): void {
    const { blocks, records } = this;
    if (place.scope.block !== blocks.first) this.define(place.scope);
    if (this.isInJob(place)) return;
    records.begin(RECORD.lane);
    records.number((this.lane = place.lane));
    records.number(this.eventField((this.job = place.job)));
    records.end();
  }

  /** Ends the record. */
  private writePlace(place: PlaceNote): void {
    const { records } = this;
    records.number(this.scopeField(place.scope));
    records.number(place.line);
    records.number(place.column);
    records.end();
    this.place = place.scope.written = place;
  }

  private define(scope: ScopeNote): void {
    const { blocks, records } = this;
    const { parent, invocation } = scope;
    const caller = invocation?.caller;
    if (parent && parent.block !== blocks.first) this.define(parent);
    if (caller && caller.scope.block !== blocks.first) this.define(caller.scope);
    records.begin(invocation ? RECORD.invocation : RECORD.block);
    records.number(this.eventField(scope.id));
    records.number(parent ? this.scopeField(parent) + (invocation ? 1 : 0) : 0);
    if (invocation) {
      records.number(this.nameField(this.nameOf(invocation.name)));
      records.number(this.pathField(invocation.path));
      records.number(invocation.isPython ? 1 : 0);
      records.number(caller ? this.scopeField(caller.scope) + 1 : 0);
      records.number(caller?.line ?? 0);
      records.number(caller?.column ?? 0);
    }
    records.end();
    this.addScope(scope);
    if (scope.latest) this.repeatVariables(scope);
  }

  private addScope(scope: ScopeNote): void {
    scope.block = this.blocks.first;
    scope.position = this.scopeCount++;
    scope.written = undefined;
  }

  private repeatVariables(scope: ScopeNote): void {
    const { blocks, records } = this;
    const { chars } = blocks.tables;
    const variables: VariableNote[] = [];
    for (let variable = scope.latest; variable; variable = variable.earlier) variables.push(variable);
    for (const variable of variables.reverse()) {
      records.begin(RECORD.kept);
      this.writeValue(variable);
      records.number(this.scopeField(scope));
      records.number(this.nameField(variable.name));
      records.number(this.eventField(variable.event));
      records.number(variable.line);
      records.number(variable.pythonRuns < this.pythonRuns ? 1 : 0);
      records.end();
    }
    this.fullAt += ROOM_PER_REPEAT * variables.length;
    this.fullAtChars += ROOM_PER_REPEAT * (blocks.tables.chars - chars);
  }

  private writeValue(value: ValueNote): void {
    const { records } = this;
    const { tag, content, capture } = value;
    records.number(tag);
    if (typeof content === 'string') records.number(this.contentField(value, content));
    else if (tag === VALUE.float) records.float(content);
    else records.number(content);
    records.number(capture ? capture.callId : 0);
    if (capture) records.number(this.nameField(this.nameOf(capture.name)));
  }

  private contentField(value: ValueNote, content: string): number {
    const { blocks } = this;
    const { tables } = blocks;
    if (value.block !== blocks.first)
      value.position = blocks.add(value.tag === VALUE.copy ? tables.data : tables.texts, content);
    value.block = blocks.first;
    if (value.tag === VALUE.copy && value.sensitivity !== 'none')
      tables.sensitivities.set(value.position, value.sensitivity);
    return value.position;
  }

  /** Like a scope's field, it tends to be the same in each pass of a loop, which then compresses well. */
  private eventField(id: EventId): number {
    const { first, end } = this.blocks;
    return id < first ? 2 * (first - id) - 1 : 2 * (end - id);
  }

  private scopeField({ position }: ScopeNote): number {
    const distance = this.scopeCount - 1 - position;
    return distance < position ? 2 * distance + 1 : 2 * position;
  }

  private nameField(name: Name): number {
    const { blocks } = this;
    if (name.block !== blocks.first) {
      name.position = blocks.add(blocks.tables.texts, name.text);
      name.block = blocks.first;
    }
    return name.position;
  }

  private pathField(path: string): number {
    const { blocks } = this;
    let position = this.paths.get(path);
    if (position === undefined) this.paths.set(path, (position = blocks.add(blocks.tables.paths, path)));
    return position;
  }
}
