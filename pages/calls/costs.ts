/** What the calls cost, by line and by model. The page adds them up, since it outlasts the adapter. */
import { getOrCreate } from '../../base/maps';
import { costText } from '../../worker/protocol/calls';
import { CostSums, dearestFirst } from '../../worker/protocol/cost-sums';
import type { CostRow } from '../../worker/protocol/costs';
import { button, type Child, element, span } from '../elements';
import type { ListedCall } from './listed';
import { placeOf } from './words';

type Attempt = NonNullable<ListedCall['attempts']>[number];
/** A group's name, and the search that finds its calls. */
type Grouping = (call: ListedCall, attempt: Attempt) => [name: string, query: string];

const HEADINGS = ['Requests', 'Cost', 'Reused', 'Saved'];
const MOST_ROWS = 200;
const GROUPINGS: Record<string, Grouping> = {
  Line: (call) => [placeOf(call), `line:${call.line}`],
  Model: (_, { model }) => [model, `model:${model}`],
};

export class Costs {
  readonly root = element('div', { className: 'details', role: 'region', ariaLabel: 'Costs', hidden: true });

  constructor(private readonly find: (query: string) => void) {}

  show(calls: ListedCall[], samples?: CostRow): void {
    if (this.root.hidden) return;
    const tables = Object.entries(GROUPINGS).map(([title, grouping]) => {
      const groups = totalsBy(calls, grouping).slice(0, MOST_ROWS);
      return element(
        'table',
        { ariaLabel: `By ${title.toLowerCase()}` },
        element('tr', {}, ...[title, ...HEADINGS].map((heading) => element('th', {}, heading))),
        ...groups.map(({ name, query, ...row }) =>
          rowOf(
            button(name, `Find ${query}`, () => this.find(query)),
            row,
          ),
        ),
        samples && samples.requests > 0 && rowOf('Try again', samples),
      );
    });
    const made = element('div', {}, element('h2', {}, span('title', 'Costs')), ...tables);
    if (!made.isEqualNode(this.root.firstChild)) this.root.replaceChildren(made);
  }
}

/** The dearest first. */
function totalsBy(calls: ListedCall[], grouping: Grouping): (CostRow & { name: string; query: string })[] {
  const groups = new Map<string, { query: string; sums: CostSums }>();
  for (const call of calls) {
    for (const attempt of call.attempts ?? []) {
      const [name, query] = grouping(call, attempt);
      getOrCreate(groups, name, () => ({ query, sums: new CostSums() })).sums.add(attempt);
    }
  }
  return [...groups].map(([name, { query, sums }]) => ({ name, query, ...sums.row })).sort(dearestFirst);
}

function rowOf(name: Child, { requests, cost, unpriced, reused, saved }: CostRow): HTMLElement {
  const paid = [cost !== undefined && costText(cost), unpriced > 0 && `${unpriced} unpriced`]
    .filter(Boolean)
    .join(', ');
  const cells = [name, `${requests}`, paid, reused > 0 && `${reused}`, saved !== undefined && costText(saved)];
  return element('tr', {}, ...cells.map((cell) => element('td', {}, cell)));
}
