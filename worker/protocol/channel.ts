import { type BirpcReturn, createBirpc } from 'birpc';

/** Node's IPC channel, from either end: `process` in the worker and the child process in the supervisor. */
interface Endpoint {
  send?(message: object, done: (error: Error | null) => void): boolean;
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

/** Calls that get no answer. */
const NOTIFICATIONS = [
  'startPython',
  'start',
  'setBreakpoints',
  'setFilters',
  'resume',
  'pause',
  'goTo',
  'cancelChanges',
  'supplyInput',
  'report',
  'reportAll',
];

/** What the channel itself serves at each end. */
export interface Peer {
  /** Settles once the other end has had every earlier call. */
  catchUp(): Promise<void>;
}

export type Channel<Remote extends object, Local extends object> = BirpcReturn<Remote, Local>;

/** Serves `local` to the other process and gives its functions. Calls arrive in the order they were made. */
export function openChannel<Remote extends object, Local extends object>(
  endpoint: Endpoint,
  local: Omit<Local, keyof Peer>,
): Channel<Remote, Local> {
  const served = { ...local, catchUp: () => Promise.resolve() };
  return createBirpc<Remote, Local>(served as Local, {
    // A send fails only when the other process is gone, which its owner learns from the exit or the disconnect.
    post: (message: object) => void endpoint.send?.(message, () => undefined),
    on: (listener) => void endpoint.on('message', listener),
    // JSON would drop an error's message.
    serialize: (message: { e?: unknown }) =>
      message.e instanceof Error ? { ...message, e: message.e.message } : message,
    deserialize: (message: { e?: unknown }) =>
      typeof message.e === 'string' ? { ...message, e: new Error(message.e) } : message,
    eventNames: NOTIFICATIONS as (keyof Remote)[],
    timeout: -1,
  });
}
