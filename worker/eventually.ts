/** A result that is a promise only when it has to be, on the paths that every statement takes. */
export type Eventually<Result> = Result | Promise<Result>;

export function andThen<A, B>(first: Eventually<A>, next: (value: A) => Eventually<B>): Eventually<B> {
  return first instanceof Promise ? first.then(next) : next(first);
}

/** Calls `end` when `work` is over, however it ends. Both get `subject`, so that a caller need make no closure. */
export function andFinally<Subject, Result>(
  subject: Subject,
  work: (subject: Subject) => Eventually<Result>,
  end: (subject: Subject) => void,
): Eventually<Result> {
  let result: Eventually<Result> | undefined;
  try {
    result = work(subject);
    return result instanceof Promise ? result.finally(() => end(subject)) : result;
  } finally {
    if (!(result instanceof Promise)) end(subject);
  }
}
