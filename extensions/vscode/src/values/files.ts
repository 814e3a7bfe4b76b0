/** View as Text and View as Image: a value as a read-only file in memory, which VS Code's own editors show. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { ContentArguments, ContentBody } from '../../../../worker/protocol/contents';
import { argumentsOf, type ChosenValue } from './chosen';
import { jsonLayout } from './json-layout';
import { columnForValues, fileOf, SCHEME } from './tabs';

export class ValueFiles implements vscode.FileSystemProvider {
  /** By their URI's authority, which no tab shows. A tab that outlives the window finds no other value under it. */
  private readonly contents = new Map<string, Uint8Array>();
  /** A file is a copy of the value as it was, and never changes. */
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  async open(value: ChosenValue, as: ContentArguments['as']): Promise<void> {
    const { session, title } = value;
    const body = (await session.customRequest('kediContent', { ...argumentsOf(value), as })) as ContentBody;
    const options = { viewColumn: columnForValues(), preview: false };
    if ('data' in body) {
      const uri = this.add(`${title}.${body.mimeType.replace('image/', '')}`, Buffer.from(body.data, 'base64'));
      return vscode.commands.executeCommand('vscode.open', uri, options);
    }
    const json = jsonLayout(body.text);
    const document = await vscode.workspace.openTextDocument(this.add(title, Buffer.from(json ?? body.text)));
    const shown = await vscode.languages.setTextDocumentLanguage(document, json ? 'json' : 'kedi-text');
    await vscode.window.showTextDocument(shown, options);
  }

  /** Frees the files of these tabs, unless another tab shows them. */
  forget(closed: readonly vscode.Tab[]): void {
    const stillOpen = new Set(
      vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map((tab) => fileOf(tab)?.authority)),
    );
    for (const uri of closed.map(fileOf)) if (uri && !stillOpen.has(uri.authority)) this.contents.delete(uri.authority);
  }

  private add(name: string, content: Uint8Array): vscode.Uri {
    const authority = randomUUID();
    this.contents.set(authority, content);
    return vscode.Uri.from({ scheme: SCHEME, authority, path: `/${name.replaceAll(/[/\\]/g, '_')}` });
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const content = uri.path !== '/' && this.contents.get(uri.authority);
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

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
