/** `kediContent`: one value whole, for an editor to show as a text or a picture. */
import * as z from 'zod/mini';
import type { ContentBody } from '../../../worker/protocol/contents';
import { badArgument, missingValue, notAnImage } from '../../failures';
import type { ShownRow } from '../calls/rows';
import type { Session } from '../session';
import { jsonOf, type RowReader, wholeTextOf } from '../stops/contents';
import { evaluateIn } from '../stops/evaluation';
import type { Frame } from '../stops/stop-view';
import { rowsNamed } from '../stops/watches';
import { handler, type Handlers } from './handler';

const contentArguments = z.object({
  as: z.enum(['text', 'image']),
  expression: z.optional(z.string()),
  frameId: z.optional(z.int()),
  variablesReference: z.optional(z.int()),
  name: z.optional(z.string()),
});

async function find(session: Session, args: z.output<typeof contentArguments>): Promise<[Frame, ShownRow]> {
  const { lanes, controls } = session;
  const { expression, frameId, variablesReference, name } = args;
  if (expression !== undefined) {
    const frame = lanes.frame(frameId);
    return [frame, await evaluateIn(controls, frame, { expression }, ({ row }) => row)];
  }
  if (variablesReference === undefined || name === undefined) {
    throw badArgument('kediContent', 'expression', 'is needed, or else "variablesReference" and "name"');
  }
  const { frame, rows } = lanes.container(variablesReference);
  const [row, other] = await controls.whenRead(frame.view.lane, () => rowsNamed(rows, name));
  if (!row || other)
    throw missingValue(name, row ? 'several keys display alike, so give an expression' : 'no row has that name');
  return [frame, row];
}

export const contentRequests: Handlers = {
  kediContent: handler(contentArguments, async (session, args): Promise<ContentBody> => {
    const { controls, secrets } = session;
    const [{ view }, row] = await find(session, args);
    if (args.as === 'image') {
      if (row.picture === undefined) throw notAnImage(args.expression ?? row.name);
      return controls.readPicture(view.lane, row.picture);
    }
    const reader: RowReader = {
      readText: (reference) => controls.readText(view.lane, reference),
      whenRead: (attempt) => controls.whenRead(view.lane, attempt),
    };
    return { text: row.preview ? secrets.mask(await jsonOf(row, reader)) : await wholeTextOf(row, reader) };
  }),
};
