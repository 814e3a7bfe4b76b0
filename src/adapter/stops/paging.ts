/** The rows past a snapshot's budget: each is read from the stopped lane once, and kept until the lane moves. */
import { budgets } from '../../../worker/protocol/budgets';
import { SHORT_PREVIEW } from '../../../worker/protocol/previews';
import type { Rest, Row, RowQuery } from '../../../worker/protocol/snapshot';
import { Failure, valueCutOff } from '../../failures';

type Read = (reference: number, query: RowQuery) => Promise<Row[]>;

/** Thrown by whatever needs rows that have not been read. `Controls.whenRead` reads them and tries again. */
export class UnreadRows extends Failure {
  constructor(readonly fetch: (read: Read) => Promise<void>) {
    const { id, message } = valueCutOff('That value');
    super(id, message);
  }
}

/** In DAP, a count of 0 means all. */
export function page<Item>(items: readonly Item[], start = 0, count = 0): Item[] {
  return items.slice(start, count > 0 ? start + count : undefined);
}

const pagers = new WeakMap<Rest, Pager>();

/** For rows that lost entries which can still be read. */
export function pagerOf(rows: Row[]): Pager | undefined {
  const rest = rows.at(-1)?.rest;
  if (!rest) return undefined;
  const pager = pagers.get(rest) ?? new Pager(rows.slice(0, -1), rest);
  pagers.set(rest, pager);
  return pager;
}

/** Throws one `UnreadRows` for all of these rows whose previews the snapshot had no room for. */
export function requirePreviews(rows: Row[]): void {
  const unread: UnreadRows[] = [];
  for (const { preview, children } of rows) {
    try {
      if (preview && children) pagerOf(children)?.slice(0, SHORT_PREVIEW.items, true);
    } catch (error) {
      unread.push(error as UnreadRows);
    }
  }
  if (unread.length === 0) return;
  throw new UnreadRows(async (read) => void (await Promise.all(unread.map(({ fetch }) => fetch(read)))));
}

/** All the children of one container or scope. */
class Pager {
  readonly size: number;
  readonly firstPageRows: number;
  /** Undefined where a running lane shortened the container before it was read. */
  private readonly byPosition = new Map<number, Row | undefined>();
  private readonly byName = new Map<string, Row[]>();
  /** Found by name, at a position that is not known yet. */
  private readonly unplaced = new Set<Row>();
  private readonly marks = new Map<number, object>();

  constructor(
    captured: Row[],
    private readonly rest: Rest,
  ) {
    this.size = rest.size;
    this.firstPageRows = Math.max(captured.length, budgets.pageRows);
    for (const [position, row] of captured.entries()) this.place(position, row);
  }

  /** Throws `UnreadRows`. */
  slice(start: number, end: number, isPreview?: true): Row[] {
    const positions = Array.from({ length: Math.min(end, this.size) - start }, (_, at) => start + at);
    const missing = positions.filter((position) => !this.byPosition.has(position));
    const [first] = missing;
    if (first === undefined) return positions.flatMap((position) => this.byPosition.get(position) ?? []);
    throw new UnreadRows(async (read) => {
      const count = (missing.at(-1) as number) + 1 - first;
      const rows = await read(this.rest.reference, { start: first, count, ...(isPreview && { isPreview }) });
      for (const position of missing) if (!this.byPosition.has(position)) this.place(position, rows[position - first]);
    });
  }

  /** The first rows, as far as they have been read. */
  leading(count: number): Row[] {
    const rows: Row[] = [];
    for (let row; rows.length < count && (row = this.byPosition.get(rows.length));) rows.push(row);
    return rows;
  }

  /** The rows that display as `name`. Throws `UnreadRows`. */
  named(name: string): Row[] {
    const known = this.byName.get(name);
    if (known || this.byPosition.size >= this.size) return known ?? [];
    throw new UnreadRows(async (read) => {
      const rows = (await read(this.rest.reference, { name })).filter((row) => row.name === name);
      if (this.byName.has(name)) return;
      this.byName.set(name, rows);
      for (const row of rows) this.unplaced.add(row);
    });
  }

  /** One object for each position, by which a `<snapshot>` row keeps its reference. */
  mark(position: number): object {
    const mark = this.marks.get(position) ?? {};
    this.marks.set(position, mark);
    return mark;
  }

  private place(position: number, fresh: Row | undefined): void {
    if (!fresh) return void this.byPosition.set(position, undefined);
    const alike = this.byName.get(fresh.name) ?? [];
    const watched = fresh.access && alike.find((row) => row.access === fresh.access && this.unplaced.delete(row));
    this.byPosition.set(position, watched ?? fresh);
    if (watched) return;
    alike.push(fresh);
    this.byName.set(fresh.name, alike);
  }
}
