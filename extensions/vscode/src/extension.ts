/** The extension starts the adapter, fills in launch fields and shows what it reports. All debugging logic is the adapter's. */
import * as vscode from 'vscode';
import { registerAdapter, conflictingExtension } from './adapter';
import { registerLaunchDefaults } from './launch';
import { registerLenses } from './lenses';
import { registerModelCalls } from './model-calls';
import type { WatchedSession } from './model-calls/watched-session';
import { registerOrigins } from './origins';
import { registerProblems } from './problems';
import { registerPythonPicker } from './python';
import { registerRecovery } from './recovery';
import { registerRuns } from './runs';
import { registerShownLines } from './shown-lines';
import { registerTests } from './tests';
import { registerTraces } from './traces';
import { registerValues } from './values';
import { registerWaits } from './waits';

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(registerPythonPicker());
  if (warnedOfConflict(context)) return;
  const sessions = new Map<string, WatchedSession>();
  const debugging: vscode.Disposable = vscode.Disposable.from(
    registerAdapter(context),
    registerLaunchDefaults(),
    registerProblems(),
    registerLenses(),
    registerValues(context),
    registerModelCalls(context, sessions),
    registerOrigins(),
    registerShownLines(),
    registerTests(),
    registerTraces(),
    registerWaits(),
    registerRuns(sessions),
    registerRecovery(),
    // One may arrive later: when it is installed, or when the workspace is trusted.
    vscode.extensions.onDidChange(() => {
      if (warnedOfConflict(context)) debugging.dispose();
    }),
  );
  context.subscriptions.push(debugging);
}

function warnedOfConflict(context: vscode.ExtensionContext): boolean {
  const other = conflictingExtension(context);
  if (!other) return false;
  void vscode.window.showWarningMessage(
    `The extension ${other} already serves the debug type "kedi". Disable it to debug with Kedi Debugger.`,
  );
  return true;
}
