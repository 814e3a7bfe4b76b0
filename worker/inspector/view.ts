import type { Masked } from '../../base/masked';
import type { Secrets } from '../../base/secrets';
import { type Site, stackOf } from '../interpreter/state';
import { budgets } from '../protocol/budgets';
import type { Picture } from '../protocol/contents';
import type { Evaluation, ExpressionQuery } from '../protocol/evaluation';
import { RowMaker } from '../protocol/rows';
import type { Row, RowQuery } from '../protocol/snapshot';
import type { TableBody, TableQuery } from '../protocol/tables';
import { INSPECTOR_THREAD, type PyObject } from '../python';
import { evaluateAt } from './evaluation/evaluate';
import { evaluationOf } from './evaluation/results';
import { Describer } from './snapshots/describing';
import type { ModelScopes } from './snapshots/model-scopes';
import { readPicture } from './snapshots/pictures';
import { type SnapshotOptions, type TakenSnapshot, takeSnapshot } from './snapshots/snapshot';
import type { Tables } from './tables/tables';

export const VALUE_GONE = 'That value is gone, because its lane has moved on.';

/** One site on show, of the present, the past or a trace: its snapshot, and whatever can be read beyond that. */
export class View {
  private tables?: Tables;
  private isClosed = false;

  private constructor(
    readonly site: Site,
    /** The event that it shows the state after. Absent in the present. */
    readonly moment: number | undefined,
    readonly maker: RowMaker<PyObject>,
    private options: SnapshotOptions,
    public taken: TakenSnapshot,
  ) {}

  static async of(site: Site, secrets: Secrets, options: SnapshotOptions, moment?: number): Promise<View> {
    const maker = new RowMaker<PyObject>(secrets);
    return new View(site, moment, maker, options, await takeSnapshot(site, maker, options));
  }

  get isPast(): boolean {
    return this.moment !== undefined;
  }

  /** With the values of now. The references in its rows stay valid. */
  async takeAgain(modelScopes: ModelScopes): Promise<void> {
    this.options = { ...this.options, modelScopes };
    this.taken = await takeSnapshot(this.site, this.maker, this.options);
  }

  evaluate({ source, frame, isTopLevel, data }: ExpressionQuery): Promise<Evaluation> {
    const { maker, isPast } = this;
    const place = stackOf(this.site)[frame];
    if (!place) throw new Error(VALUE_GONE);
    const { lane } = this.site;
    const scope = isTopLevel ? (place.scope.chain().at(-1) ?? place.scope) : place.scope;
    const modelScopes = { ...(frame === 0 && this.options.modelScopes), data } as ModelScopes;
    return evaluateAt({ lane, scope, at: place.at }, source, { secrets: maker.secrets, modelScopes, isPast }).then(
      (outcome) => evaluationOf(outcome, lane.bridge, maker),
    );
  }

  /** What the snapshot left out can be read for as long as the lane stays here. */
  async readRows(reference: number, query: RowQuery): Promise<Row[]> {
    const { maker } = this;
    const cut = maker.cuts.get(reference);
    if (!cut) throw new Error(VALUE_GONE);
    const describer = new Describer(this.site.lane.bridge, maker.secrets.cutMargin);
    const children = await describer.describeChildren(cut.container, query);
    await describer.complete();
    return maker.pageOf(cut, children);
  }

  async readTable(frame: number, expression: string, query: TableQuery): Promise<TableBody> {
    const { Tables } = await import('./tables/tables');
    if (this.isClosed) throw new Error(VALUE_GONE);
    this.tables ??= new Tables(this.site, this.maker.secrets, this.options.modelScopes, this.isPast);
    return this.tables.read(frame, expression, query);
  }

  async readText(reference: number): Promise<Masked> {
    const { texts, secrets } = this.maker;
    const whole = texts[reference - 1] ?? '';
    const python = this.site.lane.bridge;
    const text = typeof whole === 'string' ? whole : await python.ask(INSPECTOR_THREAD, 'textForm', whole);
    return secrets.maskUpTo(text, budgets.wholeTextChars);
  }

  async readPicture(reference: number): Promise<Picture> {
    const bytes = this.maker.pictures[reference - 1];
    if (!bytes) throw new Error(VALUE_GONE);
    return readPicture(this.site.lane.bridge, bytes, this.maker.secrets);
  }

  /** Before the values can change. */
  closeTables(): void {
    this.tables?.close();
    this.tables = undefined;
  }

  /** The lane moves on. */
  close(): void {
    this.isClosed = true;
    this.closeTables();
  }
}
