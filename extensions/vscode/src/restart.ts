/** The command that runs the program again with the answers that its session has had. */
import * as vscode from 'vscode';
import { DEBUG_TYPE } from './adapter';
import { showError } from './notices';

export function registerRestart(): vscode.Disposable {
  return vscode.commands.registerCommand('kediDebugger.restartReusingAnswers', restartReusingAnswers);
}

async function restartReusingAnswers(): Promise<void> {
  const session = vscode.debug.activeDebugSession;
  if (session?.type !== DEBUG_TYPE) return showError('No Kedi session is running, and answers go with their session.');
  try {
    // As the editor's own Restart does: the program runs from its files.
    if (vscode.workspace.getConfiguration('debug').get('saveBeforeStart') !== 'none') await vscode.workspace.saveAll();
    await session.customRequest('restart', { kediReuseAnswers: true });
  } catch (error) {
    showError((error as Error).message);
  }
}
