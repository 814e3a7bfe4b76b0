/** Runs the saved files again, in a session that is still open. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { isRestart, unlinked } from '../adapter';
import { programOf } from '../launch';
import { saveAll, saveSources, unsavedSources } from '../saving';
import { selectedFrame } from '../values/chosen';
import { startsProgram } from './run';

const RETURN_HERE = 'Reload and Return Here';
/** The id of the adapter's refusal to go on in a file that has changed. */
const SOURCE_CHANGED = 3004;

/** Rejects, with a message for the user, if a source could not be saved. */
export async function saveFor(launch: vscode.DebugConfiguration): Promise<void> {
  await saveAll();
  await saveSources(programOf(launch));
}

export async function returnHere(): Promise<void> {
  const frame = selectedFrame();
  if (!frame) throw new Error(`${RETURN_HERE} needs a Kedi program that is stopped.`);
  await saveFor(frame.session.configuration);
  await frame.session.customRequest('restart', { kediReturnHere: true, kediThreadId: frame.threadId });
}

/** Tells the user when the text on screen is not the text that runs, and offers the way on. */
export function trackEdits({ configuration }: vscode.DebugSession): vscode.DebugAdapterTracker {
  const offerReturn = async (message: string): Promise<void> => {
    if (await vscode.window.showWarningMessage(unlinked(message), RETURN_HERE))
      await vscode.commands.executeCommand('kediDebugger.returnHere');
  };
  return {
    // The editor's own Restart goes ahead when a save fails, its Restart Frame saves nothing, and we can cancel neither.
    onWillReceiveMessage({ command }: DebugProtocol.Request) {
      const [unsaved] = isRestart(command) ? unsavedSources(programOf(configuration)) : [];
      if (unsaved) void offerReturn(`${unsaved.fileName} is not saved, so this run has the text that is on disk.`);
    },
    onDidSendMessage({ command, body }: Partial<DebugProtocol.ErrorResponse>) {
      if (body?.error?.id === SOURCE_CHANGED && command !== 'configurationDone' && startsProgram(configuration))
        void offerReturn('The program has changed. Run it again up to here, reusing its answers?');
    },
  };
}
