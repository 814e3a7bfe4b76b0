/** How a breakpoint waits for the answers that its expressions read. */
import { type Activation, type Capture, type Site, stackOf } from '../../interpreter/state';

/** By `<model>` frame: the id of its call. */
export const callIds = new WeakMap<Activation, number>();

/** Within a model call, that call's own answer, and any later one, may be waiting for this very lane. */
export function canWaitFor(site: Site, captures: Capture[]): boolean {
  const within = stackOf(site).map(({ scope }) => callIds.get(scope.activation) ?? Infinity);
  return captures.every(({ callId }) => within.every((id) => callId < id));
}

export function settled(captures: Capture[]): Promise<unknown> {
  return Promise.allSettled(captures.map(({ filled }) => filled));
}

export const namesOf = (captures: Capture[]): string => captures.map(({ name }) => `[${name}]`).join(', ');

/** As the program would on reading them, so a signal ends the wait. A failed call is left for the program to meet. */
export function waitOnLane({ lane }: Site, captures: Capture[]): Promise<unknown> {
  return lane.wait(`Waiting for ${namesOf(captures)}`, settled(captures));
}
