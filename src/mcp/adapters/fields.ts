/** Checks what users write for other adapters. No failure here quotes a value, which may be a secret. */
import * as z from 'zod/mini';
import { checkSchema, describeProblem } from '../../schema-check';

export const anyObject = z.record(z.string(), z.unknown());
export const launchEnv = z._default(z.record(z.string(), z.nullable(z.string())), {});

/** `subject` begins the sentence that says what is wrong. */
export function checked<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  subject: string,
): z.output<Schema> {
  return checkSchema(schema, value, (problems) => {
    return new Error(`${subject} is not valid: ${problems.map((each) => describeProblem(each, 'it')).join('; ')}.`);
  });
}
