/** The tabs that show values. They share one group, beside the code. */
import * as vscode from 'vscode';

export const SCHEME = 'kedi-value';
export const TABLE_VIEW = 'kediDebugger.table';

/** Of a text or an image. */
export function fileOf({ input }: vscode.Tab): vscode.Uri | undefined {
  const isFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  return isFile && input.uri.scheme === SCHEME ? input.uri : undefined;
}

export function columnForValues(): vscode.ViewColumn {
  const showsValue = (tab: vscode.Tab): boolean =>
    tab.input instanceof vscode.TabInputWebview ? tab.input.viewType.endsWith(TABLE_VIEW) : fileOf(tab) !== undefined;
  return vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(showsValue))?.viewColumn ?? vscode.ViewColumn.Beside;
}
