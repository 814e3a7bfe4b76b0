/** What the calls cost, by line and by model. The page adds them up, since it outlasts the adapter. */
import { costText } from '../../worker/protocol/calls';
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
        ...groups.map(([name, { query, row }]) =>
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
function totalsBy(calls: ListedCall[], grouping: Grouping): [string, { query: string; row: CostRow }][] {
  const groups = new Map<string, { query: string; row: CostRow }>();
  for (const call of calls) {
    for (const attempt of call.attempts ?? []) {
      const [name, query] = grouping(call, attempt);
      const group = groups.get(name) ?? { query, row: { requests: 0, unpriced: 0, reused: 0 } };
      groups.set(name, group);
      add(group.row, attempt);
    }
  }
  return [...groups].sort(([, a], [, b]) => (b.row.cost ?? 0) - (a.row.cost ?? 0) || b.row.requests - a.row.requests);
}

function add(row: CostRow, { source, cost, usage }: Attempt): void {
  const [count, amount] = source === 'live' ? (['requests', 'cost'] as const) : (['reused', 'saved'] as const);
  row[count]++;
  if (cost !== undefined) row[amount] = (row[amount] ?? 0) + cost;
  else if (source === 'live' && usage) row.unpriced++;
}

function rowOf(name: Child, { requests, cost, unpriced, reused, saved }: CostRow): HTMLElement {
  const paid = [cost !== undefined && costText(cost), unpriced > 0 && `${unpriced} unpriced`]
    .filter(Boolean)
    .join(', ');
  const cells = [name, `${requests}`, paid, reused > 0 && `${reused}`, saved !== undefined && costText(saved)];
  return element('tr', {}, ...cells.map((cell) => element('td', {}, cell)));
}
