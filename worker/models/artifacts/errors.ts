import { KediError } from '../../errors';

/** Goes to the model, which may put it right. */
export function correctable(type: string, message: string): KediError {
  return Object.assign(new KediError(type, message), { classes: [type, 'ValueError', 'Exception'] });
}

export const badInput = (message: string): KediError => correctable('ArtifactInputError', message);
