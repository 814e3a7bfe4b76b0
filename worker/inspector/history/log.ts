/** Turns what a run does into events. Each method that writes one gives its id, or `NO_EVENT` if the log is off. */
import type { Secrets } from '../../../base/secrets';
import {
  type Binding,
  Capture,
  type Lane,
  MODEL_FRAME,
  type Place,
  type Scope,
  type Site,
} from '../../interpreter/state';
import { type Block, FLAG, VALUE } from '../../protocol/history/block';
import { type Change, CHANGES, type EventId, NO_EVENT, type Origins } from '../../protocol/history/events';
import { History } from '../../protocol/history/history';
import { MAIN_LANE } from '../../protocol/messages';
import { PyObject, type Value } from '../../python';
import { Blocks } from './blocks';
import { Encoder } from './encoder';
import { PlaceNote, ScopeNote, ValueNote, VariableNote } from './notes';

const NONE: Origins = [];
const HOW = Object.fromEntries(CHANGES.map((how, at) => [how, at])) as Record<Change, number>;

export class HistoryLog {
  readonly reader: History;
  private readonly store: Blocks;
  private readonly encoder: Encoder;
  /** By lane id. */
  private readonly jobs: (EventId | undefined)[] = [];

  constructor(
    readonly isOn: boolean,
    readonly secrets: Secrets,
  ) {
    this.store = new Blocks(secrets);
    this.encoder = new Encoder(this.store);
    this.reader = new History(this.store);
  }

  /**
   * Gets what is left of each block that fills up, and at `flush` what is new. Like `blocks`, these lack the values that
   * their variables' names hide, and have yet to pass `maskBlock`.
   */
  set onPiece(take: (piece: Block) => void) {
    this.store.onPiece = take;
  }

  flush(): void {
    this.store.flush();
  }

  blocks(): Block[] {
    return this.store.all();
  }

  /** The event of the statement that is running there. */
  momentOf(place: Place): EventId | undefined {
    return place.note?.statement;
  }

  /** The event that gave the variable its value. */
  eventOf(binding: Binding): EventId | undefined {
    return binding.note?.event;
  }

  /** Whether the variable's object looks different from when it was last logged. */
  hasNewCopy({ note, peek }: Binding): boolean {
    const value = peek instanceof Capture ? peek.value : peek;
    return value instanceof PyObject && value.copy !== undefined && value.copy !== (note?.usualCopy ?? note?.content);
  }

  jobOf(lane: Pick<Lane, 'id'>): EventId {
    return (this.jobs[lane.id] ??= this.store.end);
  }

  /** Stepping back in the lane's next job does not reach this one. */
  endJob(lane: Lane): void {
    this.jobs[lane.id] = undefined;
  }

  statement(site: Site): EventId {
    if (!this.isOn) return NO_EVENT;
    const { lane, scope, at } = site;
    const note = scope.note ?? this.open(scope);
    const place = new PlaceNote(this.store.end, lane.id, this.jobOf(lane), note, at.line, at.column);
    this.encoder.statement((site.note = note.place = place));
    return place.statement;
  }

  fragmentStarted(): void {
    if (this.isOn) this.encoder.pythonStarted();
  }

  /** A scope that is not announced so gets its event when it is first mentioned. */
  opened(scope: Scope, from = NONE, isElse = false): EventId {
    return this.isOn ? (scope.note ?? this.open(scope, from, isElse)).id : NO_EVENT;
  }

  /** `replaced` is the scope's earlier variable of that name. */
  declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined, from = NONE): EventId {
    if (!this.isOn) return NO_EVENT;
    const owner = scope.note ?? this.open(scope);
    const { peek } = binding;
    if (peek instanceof Capture && peek.state === 'pending')
      this.followCapture(scope, name, binding, peek, owner.place);
    binding.note = replaced?.note;
    return this.write(owner.place, owner, name, binding, HOW.declared, 0, from);
  }

  changed(site: Site, binding: Binding, how: Change, from = NONE): EventId {
    const { note } = binding;
    return note ? this.write(this.placeOf(site), note.owner, '', binding, HOW[how], 0, from) : NO_EVENT;
  }

  /**
   * Logs a variable whose changes are not heard of, as those of Python's frames are not. `isFromStart` if the statement
   * at `site` has yet to run. `copy` stands for its object, in place of the usual one.
   */
  seen(site: Site, scope: Scope, name: string, isFromStart: boolean, copy?: string): void {
    const binding = scope.variables.get(name);
    if (!this.isOn || !binding) return;
    const owner = scope.note ?? this.open(scope);
    const flags = isFromStart ? FLAG.isFromStart : 0;
    this.write(this.placeOf(site), owner, name, binding, HOW.seen, flags, NONE, copy);
  }

  /** `site` is the last statement of the procedure, whose name may hide the value as a variable's would. */
  returned(site: Site, value: Value, from = NONE): EventId {
    if (!this.isOn) return NO_EVENT;
    const note = new ValueNote(this.encoder.nameOf(site.scope.activation.name));
    note.take(value, this.secrets.cutMargin);
    return this.encoder.returned(this.placeOf(site), note, from);
  }

  call(place: Place, id: number, phase: 'made' | 'ended', from = NONE): EventId {
    if (!this.isOn) return NO_EVENT;
    // The frame tells `why` that a delegated task is part of its parent's call, and does not come from that call's answer.
    const isDelegated = phase === 'made' && place.scope.activation.name === MODEL_FRAME;
    return this.encoder.call(isDelegated ? this.ownPlaceOf(place) : this.placeOf(place), id, phase === 'ended', from);
  }

  /** `data` is JSON data. */
  mark(site: Site, name: string, data: unknown, from = NONE): EventId {
    return this.isOn ? this.encoder.mark(this.ownPlaceOf(site), name, data, from) : NO_EVENT;
  }

  /** `name` is needed only for a variable that has no note yet. */
  private write(
    place: PlaceNote,
    owner: ScopeNote,
    name: string,
    binding: Binding,
    how: number,
    flags: number,
    from: Origins,
    copy?: string,
  ): EventId {
    const { encoder } = this;
    encoder.beginValue(place, owner, from);
    const variable = (binding.note ??= owner.latest = new VariableNote(encoder.nameOf(name), owner, owner.latest));
    variable.take(binding.peek, this.secrets.cutMargin);
    variable.usualCopy = copy === undefined ? undefined : variable.content;
    if (copy !== undefined) variable.set(VALUE.copy, copy);
    variable.line = place.line;
    variable.pythonRuns = encoder.pythonRuns;
    return (variable.event = encoder.endValue(variable, owner, how, flags, from));
  }

  private followCapture(scope: Scope, name: string, binding: Binding, capture: Capture, place: PlaceNote): void {
    const settled = (): void => {
      const { encoder } = this;
      const owner = scope.note as ScopeNote;
      if (scope.variables.get(name) === binding && binding.peek === capture)
        return void this.write(place, owner, name, binding, HOW.answered, 0, NONE);
      const answer = new ValueNote(encoder.nameOf(name));
      answer.take(capture, this.secrets.cutMargin);
      encoder.beginValue(place, owner, NONE);
      encoder.endValue(answer, owner, HOW.answered, FLAG.isReplaced, NONE);
    };
    capture.filled.then(settled, settled);
  }

  private open(scope: Scope, from = NONE, isElse = false): ScopeNote {
    const { activation } = scope;
    const parent = scope.parent && (scope.parent.note ?? this.open(scope.parent));
    let note: ScopeNote;
    if (parent && scope.parent?.activation === activation) {
      note = new ScopeNote(this.store.end, parent, undefined);
      note.place = parent.place;
    } else {
      const { name, module, isPython } = activation;
      const caller = activation.caller && this.ownPlaceOf(activation.caller);
      note = new ScopeNote(this.store.end, parent, { name, path: module.source.path, isPython, caller });
      note.place = caller ?? new PlaceNote(NO_EVENT, MAIN_LANE, this.jobOf({ id: MAIN_LANE }), note, 0, 0);
    }
    this.encoder.scope(note.place, note, scope.pass, isElse, from);
    return (scope.note = note);
  }

  /** Of its statement. A job's site stands for the statement that queued the job. */
  private placeOf(place: Place): PlaceNote {
    return place.note ?? this.ownPlaceOf(place);
  }

  /** With its own lane and scope, which are not its statement's in a job or in a frame of Python or of a model. */
  private ownPlaceOf(place: Place): PlaceNote {
    const { scope, at, note, lane = { id: MAIN_LANE } } = place as Place & Partial<Site>;
    const own = scope.note ?? this.open(scope);
    if (note?.scope === own && note.lane === lane.id) return note;
    return new PlaceNote((note ?? own.place).statement, lane.id, this.jobOf(lane), own, at.line, at.column);
  }
}
