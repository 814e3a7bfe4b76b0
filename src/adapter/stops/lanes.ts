import type { DebugProtocol } from '@vscode/debugprotocol';
import { masked, type Masked, type Outgoing } from '../../../base/masked';
import type { CallStop } from '../../../worker/protocol/call-feed';
import type { StoppedFields } from '../../../worker/protocol/kedi-fields';
import { MAIN_LANE, type ModelBoundary, type Stop } from '../../../worker/protocol/messages';
import type { Snapshot } from '../../../worker/protocol/snapshot';
import { expiredReference, laneNotStopped, nothingStopped, sessionEnded, unknownLane } from '../../failures';
import type { CallRows } from '../calls/rows';
import type { Clients } from '../clients';
import { type Container, type Frame, type Place, StopView } from './stop-view';

const MAIN_LANE_NAME = masked`Kedi main`;

/** The lanes as the client knows them, and the authority on which of them are stopped. */
export class Lanes {
  private readonly names = new Map<number, Masked>();
  /** In the order in which they stopped. */
  private stops = new Map<number, StopView>();
  private hasEnded = false;
  /** Never reused, so a reference from an earlier stop cannot come to mean something else. */
  private lastReference = 0;

  constructor(
    private readonly clients: Clients,
    private readonly freezeCalls: () => CallRows,
  ) {}

  /** The main lane is listed even before the run, since a client needs a thread to ask for a pause. */
  get threads(): Outgoing<DebugProtocol.Thread>[] {
    if (this.hasEnded) return [];
    return [...new Map([[MAIN_LANE, MAIN_LANE_NAME], ...this.names])].map(([id, name]) => ({ id, name }));
  }

  /** Those whose start has been announced. */
  get running(): number[] {
    return [...this.names.keys()];
  }

  get stopped(): number[] {
    return [...this.stops.keys()];
  }

  /** The stops that are at a model call. */
  get callStops(): CallStop[] {
    return [...this.stops].flatMap(([threadId, { stop }]) =>
      stop?.call === undefined || stop.past
        ? []
        : { id: stop.call, threadId, boundary: stop.boundary as ModelBoundary },
    );
  }

  started(lane = MAIN_LANE, name = MAIN_LANE_NAME): void {
    if (this.names.has(lane)) return;
    this.names.set(lane, name);
    this.clients.event<DebugProtocol.ThreadEvent>('thread', { reason: 'started', threadId: lane });
  }

  exited(lane: number): void {
    this.stops.delete(lane);
    if (!this.names.delete(lane)) return;
    this.clients.event<DebugProtocol.ThreadEvent>('thread', { reason: 'exited', threadId: lane });
  }

  stop(stop: Stop): void {
    this.show(stop.lane, stop.snapshot, stop);
    this.announce(stop);
  }

  /** An editor turns to the lane of the latest `stopped` event, and has no other way to be sent there. */
  announce(stop: Stop): void {
    const { lane, exception, reason, boundary, breakpointIds, past, call, inTrace } = stop;
    this.clients.event<DebugProtocol.StoppedEvent>('stopped', {
      reason,
      description: past
        ? masked`past, ${past.statementsBack} back${past.isStart ? ', start of history' : ''}`
        : masked`${boundary === 'statement' ? reason : boundary}`,
      threadId: lane,
      allThreadsStopped: inTrace !== undefined,
      ...((past ? { kediPast: past } : { kediBoundary: boundary, kediCall: call }) satisfies StoppedFields),
      ...(stop.recovery && { kediRecovery: stop.recovery }),
      ...(inTrace && ({ kediIsTrace: true, kediEdge: inTrace.edge } satisfies StoppedFields)),
      ...(inTrace?.edge && { description: masked`${inTrace.edge} of the trace` }),
      ...(exception && { text: exception.message ? masked`${exception.type}: ${exception.message}` : exception.type }),
      ...(breakpointIds?.length && { hitBreakpointIds: breakpointIds }),
    });
  }

  /** Another lane of a trace, which stands still with the one that stopped. That one stays the latest. */
  standsBeside(stop: Stop): void {
    if (this.stops.has(stop.lane)) return;
    const earlier = [...this.stops];
    this.stops = new Map();
    this.show(stop.lane, stop.snapshot, stop);
    for (const [lane, view] of earlier) this.stops.set(lane, view);
  }

  /** Expires the frames and references of these lanes. */
  resumed(lanes: number[]): void {
    for (const lane of lanes) this.stops.delete(lane);
  }

  /** Every lane exits, the main one last. Its `last` snapshot answers until the client disconnects. */
  end(last?: Snapshot): void {
    for (const lane of [...this.names.keys()].reverse()) this.exited(lane);
    this.hasEnded = true;
    if (last) this.show(MAIN_LANE, last);
  }

  /** For a restart. References still never repeat. */
  reopen(): void {
    this.stops.clear();
    this.hasEnded = false;
  }

  requireLane(lane: number): void {
    if (this.hasEnded) throw sessionEnded();
    if (lane !== MAIN_LANE && !this.names.has(lane)) throw unknownLane(lane);
  }

  stopOf(lane: number): StopView {
    const view = this.stops.get(lane);
    if (view) return view;
    this.requireLane(lane);
    throw laneNotStopped(lane);
  }

  /** With no id, the top frame of the lane that stopped last. */
  frame(id: number | undefined): Frame {
    const frames = [...this.stops.values()].reverse().flatMap((view) => view.stack);
    const frame = id === undefined ? frames[0] : frames.find((candidate) => candidate.id === id);
    if (frame) return frame;
    throw id === undefined ? nothingStopped() : expiredReference('frame', id);
  }

  container(reference: number): Container {
    const container = [...this.stops.values()].map((view) => view.containers.get(reference)).find(Boolean);
    if (container) return container;
    throw expiredReference('variable reference', reference);
  }

  place(reference: number): Place {
    const place = [...this.stops.values()].map((view) => view.places.get(reference)).find(Boolean);
    if (place) return place;
    throw expiredReference('location reference', reference);
  }

  private show(lane: number, snapshot: Snapshot, stop?: Stop): void {
    this.stops.set(lane, new StopView(lane, snapshot, stop, this.freezeCalls(), () => ++this.lastReference));
  }
}
