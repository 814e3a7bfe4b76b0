/** View as Text and View as Image: a value as a read-only file in memory, which VS Code's own editors show. */
import * as vscode from 'vscode';
import type { ContentArguments, ContentBody } from '../../../../worker/protocol/contents';
import type { ChosenValue } from './chosen';
import { jsonLayout } from './json-layout';

export const SCHEME = 'kedi-value';

const BESIDE = { viewColumn: vscode.ViewColumn.Beside, preview: false };

export class ValueFiles implements vscode.FileSystemProvider {
  private readonly contents = new Map<string, Uint8Array>();
  private opened = 0;
  /** A file is a copy of the value as it was, and never changes. */
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  async open({ session, title, expression, frameId, container }: ChosenValue, as: ContentArguments['as']): Promise<void> {
    const source = expression
      ? { expression, frameId }
      : { variablesReference: container, name: title };
    const body = (await session.customRequest('kediContent', { ...source, as })) as ContentBody;
    if ('data' in body) {
      const uri = this.add(`${title}.${body.mimeType.replace('image/', '')}`, Buffer.from(body.data, 'base64'));
      return vscode.commands.executeCommand('vscode.open', uri, BESIDE);
    }
    const json = jsonLayout(body.text);
    const document = await vscode.workspace.openTextDocument(this.add(title, Buffer.from(json ?? body.text)));
    const shown = await vscode.languages.setTextDocumentLanguage(document, json ? 'json' : 'kedi-text');
    await vscode.window.showTextDocument(shown, BESIDE);
  }

  /** Frees the files of these tabs, unless another tab shows them. */
  forget(closed: readonly vscode.Tab[]): void {
    const stillOpen = new Set(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(pathOf)));
    for (const path of closed.map(pathOf)) if (path && !stillOpen.has(path)) this.contents.delete(path);
  }

  private add(name: string, content: Uint8Array): vscode.Uri {
    const path = `/${++this.opened}/${name.replaceAll(/[/\\]/g, '_')}`;
    this.contents.set(path, content);
    return vscode.Uri.from({ scheme: SCHEME, path });
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const content = this.contents.get(uri.path);
    if (!content) throw vscode.FileSystemError.FileNotFound(uri);
    return content;
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: this.readFile(uri).length };
  }

  watch = (): vscode.Disposable => vscode.Disposable.from();
  readDirectory = (): [] => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;
}

function pathOf({ input }: vscode.Tab): string | undefined {
  const isFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  return isFile && input.uri.scheme === SCHEME ? input.uri.path : undefined;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
