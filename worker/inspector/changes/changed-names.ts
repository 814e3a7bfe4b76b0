import { Capture, type Site } from '../../interpreter/state';
import type { ChangeRequest, ChangeResult } from '../../protocol/messages';
import { PyObject } from '../../python';

const WORDS = /\p{ID_Continue}+/gu;

/** The variables that a change has assigned, and those whose objects its line may have changed in place. */
export function namesChanged({ scope }: Site, request: ChangeRequest, { assigned }: ChangeResult): string[] {
  const isMutable = (name: string): boolean => {
    const bound = scope.find(name)?.peek;
    const value = bound instanceof Capture ? bound.value : bound;
    return value === undefined
      ? scope.activation.module.preludeNames.has(name)
      : value instanceof PyObject && value.type !== 'str' && !value.isReleased;
  };
  const mentioned = 'line' in request ? (request.line.match(WORDS) ?? []) : [];
  return [...assigned.flatMap(({ target }) => target.match(WORDS)?.[0] ?? []), ...mentioned.filter(isMutable)];
}
