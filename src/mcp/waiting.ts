export const LATE = Symbol('late');

/** Gives `LATE` after `ms`, and rejects once `signal` aborts. The work itself goes on either way. */
export function within<Result>(work: Promise<Result>, ms: number, signal?: AbortSignal): Promise<Result | typeof LATE> {
  let release = (): void => undefined;
  const cutShort = new Promise<typeof LATE>((resolve, reject) => {
    const cancel = (): void => reject(new Error('The call was cancelled.'));
    const timer = setTimeout(resolve, ms, LATE);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    release = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    };
  });
  return Promise.race([work, cutShort]).finally(release);
}
