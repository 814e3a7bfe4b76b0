/** A result that is a promise only when it has to be, on the paths that every statement takes. */
export type Eventually<Result> = Result | Promise<Result>;

export function andThen<A, B>(first: Eventually<A>, next: (value: A) => Eventually<B>): Eventually<B> {
  return first instanceof Promise ? first.then(next) : next(first);
}
