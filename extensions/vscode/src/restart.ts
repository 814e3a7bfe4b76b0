/** The command that runs the program again with the answers that its session has had. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { DEBUG_TYPE, showError } from './adapter';
import { programOf } from './launch';
import { saveAll, saveSources, unsavedSources } from './saving';

export function registerRestart(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand('kediDebugger.restartReusingAnswers', restartReusingAnswers),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, { createDebugAdapterTracker: warnOfUnsaved }),
  );
}

async function restartReusingAnswers(): Promise<void> {
  const session = vscode.debug.activeDebugSession;
  if (session?.type !== DEBUG_TYPE) return showError('No Kedi session is running, and answers go with their session.');
  try {
    await saveAll();
    await saveSources(programOf(session.configuration));
    await session.customRequest('restart', { kediReuseAnswers: true });
  } catch (error) {
    showError((error as Error).message);
  }
}

/** The editor's own Restart goes ahead when a save fails, and an extension cannot cancel it. */
function warnOfUnsaved(session: vscode.DebugSession): vscode.DebugAdapterTracker {
  return {
    onWillReceiveMessage({ command }: DebugProtocol.Request) {
      const [unsaved] = command === 'restart' ? unsavedSources(programOf(session.configuration)) : [];
      if (unsaved) showError(`${unsaved.fileName} is not saved, so this run has the text that is on disk.`);
    },
  };
}
