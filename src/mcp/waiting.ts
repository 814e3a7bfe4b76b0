export const TIMED_OUT = Symbol('late');

/** Gives `TIMED_OUT` after `ms`, and rejects once `signal` aborts. The work itself goes on either way. */
export function within<Result>(
  work: Promise<Result>,
  ms: number,
  signal?: AbortSignal,
): Promise<Result | typeof TIMED_OUT> {
  let release = (): void => undefined;
  const cutShort = new Promise<typeof TIMED_OUT>((resolve, reject) => {
    const cancel = (): void => reject(new Error('The call was cancelled.'));
    const timer = setTimeout(resolve, ms, TIMED_OUT);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    release = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    };
  });
  return Promise.race([work, cutShort]).finally(release);
}
