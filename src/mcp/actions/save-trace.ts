import { resolve } from 'node:path';
import { saveTraceTo } from '../../client/saved-trace';
import { required } from '../input';
import type { Call } from '../sessions';

export function saveTrace({ session, input }: Call): Promise<string[]> {
  return saveTraceTo(session.target.client, resolve(session.plan.base, required(input, 'path')));
}
