/** Ways to stop waiting. The work itself goes on, and no timer or listener outlasts the wait. */

export const TIMED_OUT = Symbol('timed out');

/** Rejects with the signal's reason once it aborts. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(signal.reason as Error);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel));
    signal.throwIfAborted();
    signal.addEventListener('abort', cancel);
  });
}

/** Gives `TIMED_OUT` after `ms`, and rejects once `signal` aborts. */
export function within<Result>(
  work: Promise<Result>,
  ms: number,
  signal?: AbortSignal,
): Promise<Result | typeof TIMED_OUT> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<typeof TIMED_OUT>((resolve) => (timer = setTimeout(resolve, ms, TIMED_OUT)));
  return unlessAborted(Promise.race([work, late]), signal).finally(() => clearTimeout(timer));
}

/** Never rejects: work that fails has settled too. */
export async function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return (await within(Promise.allSettled([work]), ms)) !== TIMED_OUT;
}
