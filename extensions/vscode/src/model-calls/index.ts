/** Keeps the Model Calls view on the newest session, or on the one that the user has turned to. */
import * as vscode from 'vscode';
import { importsKedi } from '../../../../grammar/python-outline';
import { DEBUG_TYPE, registerCommand, setContext } from '../adapter';
import { ModelCallsView } from './view';
import { WatchedSession } from './watched-session';

const VIEW = 'kediDebugger.modelCalls';

/** Puts each session in `sessions`, by its id, before its adapter starts and until it has gone. */
export function registerModelCalls(
  context: vscode.ExtensionContext,
  sessions: Map<string, WatchedSession>,
): vscode.Disposable {
  const view = new ModelCallsView(vscode.Uri.joinPath(context.extensionUri, 'dist'));
  // The panel has the tab only in a window that has to do with Kedi.
  const offerTab = (isOffered: boolean): Thenable<unknown> => setContext('isActive', isOffered);
  const offerFor = (document: vscode.TextDocument): void => {
    const { languageId } = document;
    if (languageId === 'kedi' || (languageId === 'python' && importsKedi(document.getText()))) void offerTab(true);
  };
  vscode.workspace.textDocuments.forEach(offerFor);

  return vscode.Disposable.from(
    new vscode.Disposable(() => offerTab(false)),
    vscode.workspace.onDidOpenTextDocument(offerFor),
    // A hidden page is kept, and with it an edit that has not been applied.
    vscode.window.registerWebviewViewProvider(VIEW, view, { webviewOptions: { retainContextWhenHidden: true } }),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker(session) {
        void offerTab(true);
        const watched = new WatchedSession(session, view.changed.bind(view));
        sessions.set(session.id, watched);
        view.show(watched);
        return watched;
      },
    }),
    vscode.debug.onDidChangeActiveDebugSession((session) => {
      const watched = session && sessions.get(session.id);
      if (watched) view.show(watched);
    }),
    vscode.debug.onDidTerminateDebugSession(({ id }) => sessions.delete(id)),
    registerCommand('goToCall', () => view.goToSelected()),
    vscode.commands.registerCommand('kediDebugger.showModelCalls', async () => {
      await offerTab(true);
      await vscode.commands.executeCommand(`${VIEW}.focus`);
      view.focusList();
    }),
  );
}
