/** "Run | Debug" above each case of a `@test` suite. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { limits } from '../../../base/limits';
import { testCases } from '../../../grammar/definitions';
import { DEBUG_TYPE } from './adapter';

const COMMAND = 'kediDebugger.runCase';

export function registerLenses(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider({ language: 'kedi', scheme: 'file' }, { provideCodeLenses }),
    vscode.commands.registerCommand(COMMAND, runCase),
  );
}

async function provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
  const text = document.getText();
  if (text.length > limits.sourceBytes || !/^\s*@\s*test\b/m.test(text)) return [];
  const { parse } = await import('../../../grammar/parse');
  return testCases(parse(text, basename(document.fileName)).program).flatMap(({ name, line }) =>
    ['Run', 'Debug'].map(
      (title) =>
        new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), {
          title,
          tooltip: `${title} ${name}`,
          command: COMMAND,
          arguments: [document.uri, name, title === 'Run'],
        }),
    ),
  );
}

function runCase(file: vscode.Uri, test: string, noDebug: boolean): Thenable<boolean> {
  const launch = { type: DEBUG_TYPE, request: 'launch', name: `Kedi: ${test}`, program: file.fsPath, test };
  return vscode.debug.startDebugging(
    vscode.workspace.getWorkspaceFolder(file),
    { ...launch, internalConsoleOptions: 'openOnSessionStart' },
    { noDebug },
  );
}
