/** Checks outside data against a schema, and words what is wrong. It never quotes a value, which may be a secret. */
import * as z from 'zod/mini';
// Reached as `z.core.toDotPath`, it would keep all of zod in the bundle and slow every start.
import { toDotPath } from 'zod/v4/core';

export interface Problem {
  /** Such as `breakpoints[0].line`. Empty for the value as a whole. */
  field: string;
  /** Worded to follow the field's name, such as `must be a list`. */
  complaint: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  boolean: 'true or false',
  number: 'an integer',
  int: 'an integer',
  array: 'a list',
  tuple: 'a list',
  object: 'an object',
  record: 'an object',
};

/** Gives the value with its defaults, or throws what `refusal` makes of its problems. */
export function checkSchema<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  refusal: (problems: [Problem, ...Problem[]]) => Error,
): z.output<Schema> {
  const result = z.safeParse(schema, value, { error: complaintAbout });
  if (result.success) return result.data;
  throw refusal(result.error.issues.map(problemOf) as [Problem, ...Problem[]]);
}

/** `whole` names the value, for a problem that is no single field's. */
export function describeProblem({ field, complaint }: Problem, whole: string): string {
  return `${field ? `"${field}"` : whole} ${complaint}`;
}

function problemOf(issue: z.core.$ZodIssue): Problem {
  if (issue.code !== 'invalid_key') return { field: toDotPath(issue.path), complaint: issue.message };
  // A bad name in `env` may be a whole NAME=value, so it is left out.
  return { field: toDotPath(issue.path.slice(0, -1)), complaint: (issue.issues[0] ?? issue).message };
}

/** For a check that brings no words of its own. */
function complaintAbout(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return issue.values.length > 2
        ? `must be one of ${issue.values.join(', ')}`
        : `must be "${issue.values.join('" or "')}"`;
    case 'unrecognized_keys':
      return `has the unknown field "${issue.keys.join('", "')}"`;
    case 'too_small':
    case 'too_big':
      return (issue.input as { length?: number }).length === 0 ? 'must not be empty' : 'is out of range';
    default:
      return 'has the wrong form';
  }
}
