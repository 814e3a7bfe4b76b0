import type { PropertyRequest, Stop } from '../../../worker/protocol/messages';
import type { FrameSnapshot, Row, ScopeSnapshot, Snapshot } from '../../../worker/protocol/snapshot';
import type { CallRows, ShownRow } from '../calls/rows';

export interface Place {
  path: string;
  line: number;
}

export interface Scope extends Omit<ScopeSnapshot, 'rows'> {
  rows: Row[];
}

export interface Frame extends Omit<FrameSnapshot, 'scopes' | 'callers'> {
  id: number;
  isLibrary?: boolean;
  scopes: Scope[];
  view: StopView;
}

/** What a variable reference stands for: the rows of a scope, or the children of a value. */
export interface Container {
  frame: Frame;
  readonly rows: ShownRow[];
  kind: 'scope' | 'named' | 'indexed';
  /** The watch path of the value that holds the rows, where one reaches it. */
  path?: string;
  /** The value that holds the rows. Its members and properties are listed after them. */
  owner?: Row;
  /** For a property, which has no rows until it is opened and so run. */
  property?: PropertyRequest;
  /** For a `<snapshot>` row: the position of the first row that it stands for. */
  from?: number;
}

/** One stop's snapshot, with the ids by which the client refers to its parts. They all end with it. */
export class StopView {
  /** Those of the snapshot, by its positions. */
  readonly frames: Frame[];
  /** As the client sees it, with the frames of libraries in between. */
  readonly stack: Frame[];
  readonly containers = new Map<number, Container>();
  readonly places = new Map<number, Place>();
  private readonly placeReferences = new Map<Place, number>();
  /** Frames share rows, but a name may mean something else in each, so each has references of its own. */
  private readonly references = new Map<Frame, Map<object | string, number>>();

  constructor(
    readonly lane: number,
    snapshot: Snapshot,
    /** Absent from the last snapshot of a run that has ended. */
    readonly stop: Stop | undefined,
    readonly calls: CallRows,
    private readonly nextId: () => number,
  ) {
    this.frames = snapshot.frames.map((frame) => ({
      ...frame,
      id: nextId(),
      scopes: frame.scopes.map((scope) => ({ ...scope, rows: snapshot.rows[scope.rows] ?? [] })),
      view: this,
    }));
    const library = { column: 1, scopes: [], isLibrary: true, view: this };
    this.stack = this.frames.flatMap((frame, at) => [
      frame,
      ...(snapshot.frames[at]?.callers ?? []).map((caller) => ({ ...caller, ...library, id: nextId() })),
    ]);
  }

  /** The same `owner` always gets the same reference, so asking again costs no memory. */
  refer(owner: object | string, container: Container): number {
    const known = this.references.get(container.frame) ?? new Map<object | string, number>();
    const reference = known.get(owner) ?? this.nextId();
    this.references.set(container.frame, known.set(owner, reference));
    this.containers.set(reference, container);
    return reference;
  }

  referToPlace(place: Place): number {
    const reference = this.placeReferences.get(place) ?? this.nextId();
    this.placeReferences.set(place, reference);
    this.places.set(reference, place);
    return reference;
  }
}
