/** A trace's tab, and the commands that debug a trace and save one. Only the adapter reads or writes the file. */
import { basename, dirname, extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as vscode from 'vscode';
import { DEBUG_TYPE, registerCommand, setContext, unlinked } from '../adapter';
import { programOf } from '../launch';
import { activeTrace, isTrace, TRACE_EDITOR } from './files';

const PAGE = `<!DOCTYPE html>
  <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'">
      <title>Kedi Trace</title>
    </head>
    <body>
      <h2>A recorded run of a Kedi program</h2>
      <p>The debugger opens it at its error, or else at its end. Nothing runs, and no model is called.</p>
      <p><a href="command:kediDebugger.debugTrace">Debug This Trace</a> (F5)</p>
    </body>
  </html>`;

export function registerTraces(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerCustomEditorProvider(TRACE_EDITOR, {
      openCustomDocument: (uri: vscode.Uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor(_: vscode.CustomDocument, { webview }: vscode.WebviewPanel) {
        webview.options = { enableCommandUris: ['kediDebugger.debugTrace'], localResourceRoots: [] };
        webview.html = PAGE;
      },
    }),
    vscode.debug.onDidChangeActiveDebugSession((session) =>
      setContext('inTrace', isTrace(session?.configuration.program)),
    ),
    registerCommand('debugTrace', debugTrace),
    registerCommand('saveTrace', saveTrace),
  );
}

/** A menu gives its file. The tab's link, F5 and the Command Palette give none. */
async function debugTrace(given?: unknown): Promise<void> {
  const file = given instanceof vscode.Uri ? given : (activeTrace() ?? (await askForTrace()));
  if (!file) return;
  // VS Code acts on a `${command:…}` in any field of a launch, and a stranger may have named the file. A URI has none.
  const program = pathToFileURL(file.fsPath).href;
  const launch = { type: DEBUG_TYPE, request: 'launch', name: 'Kedi: Trace', program };
  const hasStarted = await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), launch, {
    suppressSaveBeforeStart: true,
  });
  // By itself VS Code shows Variables only for a window's first session, and at a breakpoint.
  const opensView = vscode.workspace.getConfiguration('debug').get('openDebug') !== 'neverOpen';
  if (hasStarted && opensView) await vscode.commands.executeCommand('workbench.debug.action.focusVariablesView');
}

const FILTERS = { 'Kedi trace': ['keditrace'] };

async function askForTrace(): Promise<vscode.Uri | undefined> {
  return (await vscode.window.showOpenDialog({ title: 'Debug Trace', filters: FILTERS }))?.[0];
}

async function saveTrace(): Promise<void> {
  const session = vscode.debug.activeDebugSession;
  if (session?.type !== DEBUG_TYPE) throw new Error('No Kedi session is running, and its history goes with it.');
  const defaultUri = suggestedFile(session);
  const chosen = await vscode.window.showSaveDialog({ title: 'Save Trace', defaultUri, filters: FILTERS });
  if (!chosen) return;
  const saved = (await session.customRequest('kediSaveTrace', { path: chosen.fsPath })) as {
    path: string;
    notes: string[];
  };
  const message = unlinked([`Saved ${basename(saved.path)}.`, ...saved.notes].join(' '));
  if (await vscode.window.showInformationMessage(message, 'Debug Trace')) await debugTrace(chosen);
}

/** Beside the program, and named after it. */
function suggestedFile({ configuration, workspaceFolder }: vscode.DebugSession): vscode.Uri | undefined {
  const program = programOf(configuration);
  if (typeof program !== 'string') return workspaceFolder && vscode.Uri.joinPath(workspaceFolder.uri, 'run.keditrace');
  return vscode.Uri.file(join(dirname(program), `${basename(program, extname(program))}.keditrace`));
}
