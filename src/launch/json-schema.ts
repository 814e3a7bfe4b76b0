import * as z from 'zod/mini';
import { attachSchema, launchSchema } from './schema';

/** The fields of a launch or an attach, as editors and the manual describe them. */
export function jsonSchemaOf(request: 'launch' | 'attach'): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(request === 'launch' ? launchSchema : attachSchema, { io: 'input', target: 'draft-7' });
}
