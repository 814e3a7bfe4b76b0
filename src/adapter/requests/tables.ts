/** Our own request for a value as a table. */
import * as z from 'zod/mini';
import { tableUnreached } from '../../failures';
import { flag, handler, type Handlers, optionalCount } from './handler';

const tableArguments = z.object({
  expression: z.optional(z.string()),
  frameId: z.optional(z.int()),
  variablesReference: z.optional(z.int()),
  start: optionalCount,
  count: optionalCount,
  columnStart: optionalCount,
  columnCount: optionalCount,
  sort: z.optional(z.object({ column: z.union([z.int(), z.string()]), descending: flag })),
  filter: z.optional(z.string()),
  csv: flag,
});

export const tableRequests: Handlers = {
  kediTable: handler(tableArguments, ({ lanes, controls }, { expression, frameId, variablesReference, ...query }) => {
    const { frame, path } = variablesReference
      ? lanes.container(variablesReference)
      : { frame: lanes.frame(frameId), path: expression };
    if (path === undefined) throw tableUnreached();
    return controls.readTable(frame.view.lane, frame.view.frames.indexOf(frame), path, query);
  }),
};
