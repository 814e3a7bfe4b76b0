import type { Secrets } from '../../../base/secrets';
import { type Site, stackOf } from '../../interpreter/state';
import type { TableBody, TableQuery } from '../../protocol/tables';
import { INSPECTOR_THREAD } from '../../python';
import { evaluateAt } from '../evaluation/evaluate';
import type { ModelScopes } from '../snapshots/model-scopes';
import { OpenTable, type TableSource } from './open-table';

/** A few, so that tables side by side keep their order while they are scrolled. */
const KEPT_TABLES = 8;

/** The tables that are open in one view of a stop, for as long as its values stay as they are. */
export class Tables {
  /** The latest comes last. */
  private readonly open = new Map<string, OpenTable>();
  /** A table has one order at a time, so requests take turns. */
  private turn: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    private readonly site: Site,
    private readonly secrets: Secrets,
    private readonly modelScopes: ModelScopes,
    private readonly isPast: boolean,
  ) {}

  read(frame: number, expression: string, query: TableQuery): Promise<TableBody> {
    const work = async (): Promise<TableBody> => {
      const key = `${frame} ${expression}`;
      const table = this.open.get(key) ?? (await OpenTable.of(this.sourceIn(frame), expression));
      this.open.delete(key);
      this.open.set(key, table);
      this.keepLatest(this.isClosed ? 0 : KEPT_TABLES);
      return table.read(query);
    };
    const body = this.turn.then(() => this.site.lane.bridge.inspect(work));
    this.turn = body.catch(() => undefined);
    return body;
  }

  /** A sort or a filter that is under way fails at its next batch. */
  close(): void {
    this.isClosed = true;
    this.keepLatest(0);
  }

  private keepLatest(count: number): void {
    for (const [key, table] of this.open) {
      if (this.open.size <= count) return;
      table.close();
      this.open.delete(key);
    }
  }

  private sourceIn(frame: number): TableSource {
    const { site, secrets, isPast } = this;
    const place = { ...site, ...stackOf(site)[frame] };
    const modelScopes = frame === 0 ? this.modelScopes : {};
    const whileOpen = <Result>(work: () => Result): Result => {
      if (this.isClosed) throw new Error('That table is gone, because its lane has moved on or a value was set.');
      return work();
    };
    const { bridge } = site.lane;
    return {
      secrets,
      ask: (name, ...args) => whileOpen(() => bridge.ask(INSPECTOR_THREAD, name, ...args)),
      evaluate: (source, names) =>
        whileOpen(() => evaluateAt(place, source, { secrets, isPast, modelScopes: { ...modelScopes, names } })),
    };
  }
}
