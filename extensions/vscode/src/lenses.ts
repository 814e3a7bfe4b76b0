/** "Run | Debug" above each case of a `@test` suite, and above each pytest test of a file that imports `kedi`. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { limits } from '../../../base/limits';
import { testCases } from '../../../grammar/definitions';
import { importsKedi, pytestTests } from '../../../grammar/python-outline';
import { DEBUG_TYPE } from './adapter';

const COMMAND = 'kediDebugger.runCase';
const LANGUAGES = ['kedi', 'python'].map((language) => ({ language, scheme: 'file' }));
/** pytest's default `python_files`. */
const TEST_FILE = /^test_.*\.py$|_test\.py$/;

export function registerLenses(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider(LANGUAGES, { provideCodeLenses }),
    vscode.commands.registerCommand(COMMAND, runCase),
  );
}

async function provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
  return (await testsOf(document)).flatMap(({ name, line }) =>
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

async function testsOf(document: vscode.TextDocument): Promise<{ name: string; line: number }[]> {
  const [text, fileName] = [document.getText(), basename(document.fileName)];
  if (text.length > limits.sourceBytes) return [];
  if (document.languageId === 'python') return TEST_FILE.test(fileName) && importsKedi(text) ? pytestTests(text) : [];
  if (!/^\s*@\s*test\b/m.test(text)) return [];
  const { parse } = await import('../../../grammar/parse');
  return testCases(parse(text, fileName).program);
}

function runCase(file: vscode.Uri, test: string, noDebug: boolean): Thenable<boolean> {
  const folder = vscode.workspace.getWorkspaceFolder(file);
  const target = file.path.endsWith('.py')
    ? {
        module: 'pytest',
        // What a test prints is then there to read at a stop.
        args: ['--capture=no', `${file.fsPath}::${test}`],
        cwd: (folder?.uri ?? vscode.Uri.joinPath(file, '..')).fsPath,
        stopOnEntry: false,
      }
    : { program: file.fsPath, test };
  const launch = { type: DEBUG_TYPE, request: 'launch', name: `Kedi: ${test}`, ...target };
  return vscode.debug.startDebugging(folder, { ...launch, internalConsoleOptions: 'openOnSessionStart' }, { noDebug });
}
