/** The marks that stand in the history for causes that are no value, no return and no call, with their data. */
import * as z from 'zod/mini';

export const markSchemas = {
  /** A condition that opened no block, and so passed over a return. */
  decision: z.object({ holds: z.boolean() }),
  /** An option, with its value unless its name hides that, or a name of the prelude, with its line. */
  input: z.object({
    name: z.string(),
    value: z.optional(z.union([z.string(), z.boolean()])),
    line: z.optional(z.int()),
  }),
  instructions: z.object({ text: z.string() }),
  /** By its position among the tools of the call's record. */
  tool: z.object({ call: z.int(), position: z.int() }),
};

export type Marks = { [Name in keyof typeof markSchemas]: z.output<(typeof markSchemas)[Name]> };
