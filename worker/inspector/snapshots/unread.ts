/** What a stop's snapshot left out, which can be read for as long as the lane stays there. */
import type { Secrets } from '../../../base/secrets';
import type { Row, RowQuery } from '../../protocol/snapshot';
import type { Bridge } from '../../python/bridge';
import { Describer } from './describing';
import type { RowMaker } from './rows';

export async function readRows(
  { python, secrets, makers }: { python: Bridge; secrets: Secrets; makers: RowMaker[] },
  reference: number,
  query: RowQuery,
): Promise<Row[]> {
  const maker = makers.find(({ cuts }) => cuts.has(reference));
  const cut = maker?.cuts.get(reference);
  if (!maker || !cut) throw new Error('That value is gone, because its lane has moved on.');
  const describer = new Describer(python, secrets.longest);
  const children = await describer.describeChildren(cut.container, query);
  await describer.complete();
  return maker.pageOf(cut, children);
}
