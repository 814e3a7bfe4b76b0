/** Which Python the editor's settings ask for. When they ask for none, the adapter chooses. */
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { showError } from './adapter';

const SETTING = 'kedi.debugger.python';

/** The part of the Python extension's API that we use. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

/** A Python program's packages are in the interpreter that the Python extension has for it. */
export async function configuredPython(
  resource: vscode.Uri | undefined,
  isPythonProgram: boolean,
): Promise<string | undefined> {
  const settings = vscode.workspace.getConfiguration(undefined, resource);
  const named =
    settings.get<string>(SETTING) ||
    (isPythonProgram && (await pythonExtensionChoice(resource))) ||
    // The `kedi.lsp` settings belong to Kedi's own extension.
    settings.get<string>('kedi.lsp.pythonPath');
  if (named) return named;
  return settings.get('kedi.lsp.usePythonExtension') === true ? pythonExtensionChoice(resource) : undefined;
}

async function pythonExtensionChoice(resource: vscode.Uri | undefined): Promise<string | undefined> {
  const api = await vscode.extensions.getExtension<PythonApi>('ms-python.python')?.activate();
  // The active path may name an environment's folder.
  const environment = await api?.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath(resource));
  return environment?.executable.uri?.fsPath;
}

export function registerPythonPicker(): vscode.Disposable {
  return vscode.commands.registerCommand('kediDebugger.selectPython', async () => {
    const python = await askForPython();
    if (python === undefined) return;
    const { Workspace, Global } = vscode.ConfigurationTarget;
    const target = vscode.workspace.workspaceFolders?.length ? Workspace : Global;
    await vscode.workspace.getConfiguration().update(SETTING, python, target);
  });
}

async function askForPython(): Promise<string | undefined> {
  const choices = [
    { label: 'Managed environment', detail: 'Made on first need, with Pydantic', ask: () => 'managed' },
    { label: "The Python extension's interpreter", detail: 'The one that is selected now', ask: askPythonExtension },
    { label: 'Enter a path…', detail: 'Python 3.11 or later', ask: askForPath },
  ];
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: 'The Python for code in Kedi programs' });
  return choice?.ask();
}

async function askPythonExtension(): Promise<string | undefined> {
  const resource = vscode.window.activeTextEditor?.document.uri ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  const python = await pythonExtensionChoice(resource);
  if (!python) showError('The Python extension is missing, or has no interpreter selected.');
  return python;
}

async function askForPath(): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    prompt: 'The absolute path of a Python interpreter',
    validateInput: (path) => (isAbsolute(path.trim()) ? undefined : 'The path must be absolute.'),
  });
  return typed?.trim();
}
