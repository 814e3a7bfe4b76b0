/** Finds the suites of the workspace's files, without running anything, and keeps their items up to date. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { limits } from '../../../../base/limits';
import { metricName, testCases } from '../../../../grammar/definitions';
import { scoreText, type SuiteResult } from '../../../../worker/protocol/suites';
import { withoutIcons } from '../adapter';

const FILES = '**/*.kedi';
const NOT_OURS = '**/{node_modules,.venv,venv,.git}/**';

/** What an item below a file stands for. */
export type Target = Pick<SuiteResult, 'kind' | 'name' | 'line' | 'row'>;

export const childrenOf = (items: vscode.TestItemCollection): vscode.TestItem[] => [...items].map(([, item]) => item);

export class TestTree {
  readonly targets = new WeakMap<vscode.TestItem, Target>();

  constructor(private readonly controller: vscode.TestController) {}

  watch(): vscode.Disposable {
    const { workspace } = vscode;
    const findAll = async (): Promise<void> => {
      for (const file of await workspace.findFiles(FILES, NOT_OURS)) await this.read(file);
    };
    this.controller.resolveHandler = this.controller.refreshHandler = findAll;
    const opened = ({ uri, languageId }: vscode.TextDocument): void => {
      if (languageId === 'kedi' && uri.scheme === 'file') void this.read(uri);
    };
    workspace.textDocuments.forEach(opened);
    const watcher = workspace.createFileSystemWatcher(FILES);
    return vscode.Disposable.from(
      watcher,
      watcher.onDidCreate((file) => this.read(file)),
      watcher.onDidChange((file) => this.read(file)),
      watcher.onDidDelete((file) => this.controller.items.delete(file.toString())),
      workspace.onDidOpenTextDocument(opened),
      workspace.onDidSaveTextDocument(opened),
    );
  }

  /** Items that are still there stay the same objects, and so keep their rows and results. */
  async read(uri: vscode.Uri): Promise<void> {
    const { items } = this.controller;
    const targets = await targetsIn(uri).catch(() => []);
    if (targets.length === 0) return items.delete(uri.toString());
    const file = this.itemIn(items, uri.toString(), vscode.workspace.asRelativePath(uri), uri);
    const counts = new Map<string, number>();
    const children = targets.map((target) => {
      const key = `${target.kind} ${target.name}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      const item = this.itemIn(file.children, `${key} ${counts.get(key)}`, target.name, uri);
      item.range = new vscode.Range(target.line - 1, 0, target.line - 1, 0);
      this.targets.set(item, target);
      return item;
    });
    file.children.replace(children);
  }

  /** The item that a result is about. A row's is made on first need. */
  itemFor(file: vscode.TestItem, result: SuiteResult): vscode.TestItem | undefined {
    const { kind, name, line, row, score, texts } = result;
    const item = childrenOf(file.children).find((each) => this.targets.get(each)?.line === line);
    if (!item || kind !== 'row') return item;
    const child = this.itemIn(item.children, String(row), `row ${row}`, file.uri);
    child.description = withoutIcons([scoreText(score), texts.input ?? []].flat().join('  '));
    child.sortText = String(row).padStart(10, '0');
    this.targets.set(child, { kind, name, line, row });
    return child;
  }

  private itemIn(items: vscode.TestItemCollection, id: string, label: string, uri?: vscode.Uri): vscode.TestItem {
    const known = items.get(id);
    if (known) return known;
    const item = this.controller.createTestItem(id, withoutIcons(label), uri);
    items.add(item);
    return item;
  }
}

async function targetsIn(uri: vscode.Uri): Promise<Target[]> {
  const { fs } = vscode.workspace;
  if ((await fs.stat(uri)).size > limits.sourceBytes) return [];
  const text = new TextDecoder().decode(await fs.readFile(uri));
  if (!/^\s*@\s*(?:test|eval)\b/m.test(text)) return [];
  const { parse } = await import('../../../../grammar/parse');
  const { program } = parse(text, basename(uri.fsPath));
  const metrics = program.suites.flatMap((suite): Target[] =>
    suite.kind === 'eval' && suite.metric ? [{ kind: 'metric', name: metricName(suite), line: suite.metric.line }] : [],
  );
  return [...testCases(program).map(({ name, line }): Target => ({ kind: 'case', name, line })), ...metrics];
}
