/** What the worker, which has no parser, knows of docstrings. */

/** A function, as Python knows it. */
export interface Definition {
  name: string;
  /** Of its first decorator, or any other line up to its docstring. */
  line: number;
  docstring: string;
}

/** Versions of Python differ in what they do to a docstring's margin and tabs. */
export function isSameDocstring(a: string, b: string): boolean {
  return a.replace(/[ \t]/g, '') === b.replace(/[ \t]/g, '');
}
