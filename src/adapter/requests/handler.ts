/** How a request's arguments are checked before its handler sees them. */
import * as z from 'zod/mini';
import type { Outgoing } from '../../../base/masked';
import { badArgument } from '../../failures';
import { checkSchema } from '../../schema-check';
import type { Body, RequestContext } from '../connection';
import type { Session } from '../session';

export type Handler = (session: Session, context: RequestContext) => Body | Promise<Body>;
export type Handlers = Record<string, Handler>;

export const flag = z.optional(z.boolean());
export const optionalCount = z.optional(z.int().check(z.gte(0, 'must not be negative')));
export const sourceArgument = z.object({ path: z.optional(z.string()) });

/** Deep enough for the fields of an object in a list, such as a breakpoint's. */
const ARGUMENT_DEPTH = 3;

/** `handle` compiles only if each text in its result is masked. */
export function handler<Schema extends z.ZodMiniType, Result extends Outgoing<Result> & object>(
  schema: Schema,
  handle: (session: Session, args: z.output<Schema>, context: RequestContext) => Result | void | Promise<Result | void>,
): Handler {
  return (session, context) => {
    const given = withoutNulls(asObject(context.arguments), ARGUMENT_DEPTH);
    const args = checkSchema(schema, given, ([{ field, complaint }]) =>
      badArgument(context.command, field || 'arguments', complaint),
    );
    return handle(session, args, context);
  };
}

/** Lua has one spelling for an empty list and an empty object, and Helix sends null for no arguments. */
function asObject(value: unknown): unknown {
  return Array.isArray(value) && value.length === 0 ? {} : (value ?? {});
}

/** A null field is an absent one, except inside `env`, where null removes a variable. */
function withoutNulls(value: unknown, depth: number): unknown {
  if (depth === 0 || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(
    fields.map(([name, field]) => [name, name === 'env' ? asObject(field) : withoutNulls(field, depth - 1)]),
  );
}
