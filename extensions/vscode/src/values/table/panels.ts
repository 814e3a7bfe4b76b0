/** View as Table: the open tables, each of which follows its expression from stop to stop. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { TableBody, TableQuery } from '../../../../../worker/protocol/tables';
import { DEBUG_TYPE } from '../../adapter';
import { loadPage } from '../../page';
import { type ChosenValue, selectedFrame } from '../chosen';
import { columnForValues, TABLE_VIEW } from '../tabs';
import type { FromTable, ToTable } from './messages';

const CHANGING_REQUESTS = ['setVariable', 'setExpression'];

export class TablePanels implements vscode.Disposable {
  private readonly tables = new Set<TablePanel>();
  private readonly listeners = vscode.Disposable.from(
    vscode.debug.onDidChangeActiveStackItem(() => this.refresh()),
    vscode.debug.onDidTerminateDebugSession(() => this.refresh()),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => ({
        onDidSendMessage: ({ event, command = '' }: Partial<DebugProtocol.Event & DebugProtocol.Response>) => {
          if (event === 'invalidated' || CHANGING_REQUESTS.includes(command)) this.refresh();
        },
      }),
    }),
  );

  constructor(private readonly assets: vscode.Uri) {}

  /** Rejects, and opens nothing, if the value is no table. */
  async open(value: ChosenValue): Promise<void> {
    if (!value.expression)
      throw new Error(`No expression reaches ${value.title} from this frame, and a table needs one.`);
    await read(value, { count: 1, columnCount: 1 });
    const known = [...this.tables].find((table) => table.value.expression === value.expression);
    if (known) return known.panel.reveal();
    // A hidden page is kept, and with it its place, sort and filter.
    const options = { retainContextWhenHidden: true };
    const panel = vscode.window.createWebviewPanel(TABLE_VIEW, value.title, columnForValues(), options);
    const table = new TablePanel(panel, value);
    this.tables.add(table);
    panel.onDidDispose(() => this.tables.delete(table));
    loadPage(panel.webview, this.assets, 'table', 'Table');
  }

  dispose(): void {
    this.listeners.dispose();
    for (const { panel } of this.tables) panel.dispose();
  }

  private refresh(): void {
    for (const table of this.tables) table.refresh();
  }
}

class TablePanel {
  /** A hidden table reads nothing, so that it slows no step. */
  private isBehind = false;
  /** Kept, since a closed panel throws when asked for it, and an answer may come that late. */
  private readonly webview: vscode.Webview;

  constructor(
    readonly panel: vscode.WebviewPanel,
    public value: ChosenValue,
  ) {
    this.webview = panel.webview;
    this.webview.onDidReceiveMessage((message: FromTable) => this.receive(message));
    panel.onDidChangeViewState(() => this.isBehind && this.refresh());
  }

  refresh(): void {
    this.isBehind = !this.panel.visible;
    if (this.isBehind) return;
    const frame = selectedFrame();
    if (!frame) return this.post({ kind: 'unavailable', why: 'As of the last stop.' });
    this.value = { ...this.value, session: frame.session, frameId: frame.frameId };
    this.post({ kind: 'changed' });
  }

  private async receive(message: FromTable): Promise<void> {
    try {
      if (message.kind === 'read') return this.post({ kind: 'read', body: await read(this.value, message.query) });
      const text =
        message.kind === 'copyCell' ? message.text : (await read(this.value, { ...message.query, csv: true })).csv;
      await vscode.env.clipboard.writeText(text ?? '');
      this.post({ kind: 'copied' });
    } catch (error) {
      this.post({ kind: message.kind === 'read' ? 'unread' : 'copied', problem: (error as Error).message });
    }
  }

  private post(message: ToTable): void {
    void this.webview.postMessage(message);
  }
}

function read({ session, expression, frameId }: ChosenValue, query: TableQuery): Thenable<TableBody> {
  return session.customRequest('kediTable', { expression, frameId, ...query });
}
