import { type Session, type Stop } from '../support';

/** Sets a row of a scope, and gives the value that the response shows. */
export function setterAt(session: Session, stop: Stop, scopeName = 'Locals', frame = 0) {
  return async (name: string, value: string): Promise<string> => {
    const { variablesReference } = (await stop.scopes(frame)).find((scope) => scope.name === scopeName)!;
    return (await session.request('setVariable', { variablesReference, name, value })).value;
  };
}
