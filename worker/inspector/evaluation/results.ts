/** From the outcome of an expression to what a watch shows. */
import { masked } from '../../../base/masked';
import { VALUE_MARKER } from '../../../base/secrets';
import { type Evaluation, PENDING } from '../../protocol/evaluation';
import type { RowMaker } from '../../protocol/rows';
import type { Row } from '../../protocol/snapshot';
import type { Bridge, PyObject } from '../../python';
import { Describer, Renamed, type Shown } from '../snapshots/describing';
import type { Outcome } from './evaluate';

/** `maker` keeps what it takes to read more of the value. */
export async function rowOf(
  value: Shown,
  python: Bridge,
  maker: RowMaker<PyObject>,
  stringChars?: number,
): Promise<Row> {
  const describer = new Describer(python, maker.secrets.cutMargin);
  const container = describer.describe([value]);
  await describer.complete();
  maker.resetBudget();
  return maker.rowsOf(container, stringChars)[0] as Row;
}

export async function evaluationOf(
  outcome: Outcome,
  python: Bridge,
  maker: RowMaker<PyObject>,
  stringChars?: number,
): Promise<Evaluation> {
  switch (outcome.kind) {
    case 'value':
      return { row: await rowOf(new Renamed(outcome.value, outcome.sensitivity), python, maker, stringChars) };
    case 'redacted':
      return { row: { name: masked``, value: VALUE_MARKER, type: masked`` } };
    case 'waiting':
      return { row: { name: masked``, value: PENDING, type: masked`promise` } };
    case 'refused':
      return { refusal: outcome.message, canRun: outcome.reason === 'effect' || outcome.reason === 'budget' };
  }
}
