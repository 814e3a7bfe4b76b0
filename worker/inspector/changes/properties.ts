/** Runs a property that the user has opened, as a line of Python would. */
import type { Site } from '../../interpreter/state';
import type { PropertyRequest } from '../../protocol/messages';
import type { RowMaker } from '../../protocol/rows';
import type { Row } from '../../protocol/snapshot';
import { type Description, drop, type PyObject } from '../../python';
import { Describer } from '../snapshots/describing';
import { runLine } from './lines';

const SUBJECT = '__subject__';

/** Its row is hidden as a stored attribute of that name would be. What it raises is told in place of a value. */
export async function readProperty(frame: Site, maker: RowMaker<PyObject>, request: PropertyRequest): Promise<Row> {
  const { reference, property } = request;
  const owner = maker.cuts.get(reference);
  const object = owner?.container.source;
  if (!object || !owner.container.properties?.includes(property)) throw new Error('That property cannot be read.');
  const rowOf = (value: Description): Row => maker.pageOf(owner, [[property, null, value]])[0] as Row;

  let outcome;
  try {
    outcome = await runLine(frame, `${SUBJECT}.${property}`, maker.secrets, { [SUBJECT]: object });
  } catch (error) {
    if (frame.lane.signal?.aborted) throw error;
    return rowOf({ type: '', text: `<raised ${(error as Error).message}>`, standIn: true });
  }
  const describer = new Describer(frame.lane.bridge, maker.secrets.cutMargin);
  const described = describer.describe(outcome.result ?? null);
  await describer.complete();
  outcome.held.forEach(drop);
  return rowOf(described);
}
