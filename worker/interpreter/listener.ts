import type { KediError } from '../errors';
import type { ModelCall } from '../models/call';
import type { Tool, ToolArguments } from '../models/agent/tool';
import type { CallRecord, ToolCallRecord } from '../protocol/calls';
import type { ModelBoundary } from '../protocol/messages';
import type { Value } from '../python/values';
import type { Lane } from './lanes';
import type { Activation, Binding, Scope, Site } from './scope';

/** A listener holds the lane for as long as the promise that it gives is pending. */
export type Hold = Promise<void> | undefined;

/** What the interpreter tells whoever watches it. A procedure shows as the depth of its statements' sites. */
export interface Listener {
  /** Before the statement runs. */
  statement(site: Site): Hold;
  /** `replaced` is the variable of that name that the scope had before. */
  declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined): void;
  /** The variable has a new value, or a fragment has used its object, whose `copy` is new. */
  changed(site: Site, binding: Binding): void;
  /** The invocation has ended with this result, which has been checked. */
  returned(lane: Lane, activation: Activation, value: Value): void;
  /** A statement, or Python's write-back, has given the variable a value. `previous` is absent if it is new. */
  stored(site: Site, name: string, previous: Binding['value'] | undefined): Hold;
  /** Any object may change from here on. */
  fragmentStarted(): void;
  /** Once for each error, at the innermost statement. `isFromPython` if its traceback is of that statement's Python. */
  exception(site: Site, error: KediError, isFromPython: boolean): Hold;
  /** Before anything is sent, at each rejected answer, and at the accepted one. */
  modelBoundary(site: Site, boundary: ModelBoundary, call: ModelCall): Hold;
  /** The model has asked for a tool, and its arguments have been checked. `site` is the `<model>` frame. */
  toolCall(site: Site, call: ToolCallRecord, tool?: Tool, given?: ToolArguments): Hold;
  callChanged(record: CallRecord): void;
  laneStarted(lane: Lane): void;
  /** It may be held at the time, if it was cancelled. */
  laneExited(lane: Lane): void;
  /** The job that `origin` queued is over, and its lane is free for another. */
  jobEnded(lane: Lane, origin: Site): void;
  /** Gives what to call when the wait is over. */
  waitStarted(lane: Lane, title: string): () => void;
}
