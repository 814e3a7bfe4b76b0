/** The program's values in the editor: beside the code, and as a table, a text or an image. */
import * as vscode from 'vscode';
import { registerCommand } from '../adapter';
import { type ChosenValue, chosenValue, type MenuItem } from './chosen';
import { ValueFiles } from './files';
import { registerInlineValues } from './inline';
import { TablePanels } from './table/panels';
import { SCHEME } from './tabs';

export function registerValues(context: vscode.ExtensionContext): vscode.Disposable {
  const files = new ValueFiles();
  const tables = new TablePanels(vscode.Uri.joinPath(context.extensionUri, 'dist'));
  return vscode.Disposable.from(
    registerInlineValues(),
    tables,
    vscode.workspace.registerFileSystemProvider(SCHEME, files, { isReadonly: true, isCaseSensitive: true }),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => files.forget(closed)),
    registerView('Table', (value) => tables.open(value)),
    registerView('Text', (value) => files.open(value, 'text')),
    registerView('Image', (value) => files.open(value, 'image')),
  );
}

function registerView(view: string, open: (value: ChosenValue) => Promise<void>): vscode.Disposable {
  return registerCommand(`viewAs${view}`, async (item?: MenuItem) => {
    const value = await chosenValue(item, `View as ${view}`);
    if (value) await open(value);
  });
}
