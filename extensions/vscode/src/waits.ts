/**
 * Shows in the status bar what the program is waiting for. VS Code would show the protocol's own progress as a
 * notification, which covers the Model Calls view for as long as a call is stopped.
 */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { DEBUG_TYPE, withoutIcons } from './adapter';

export function registerWaits(): vscode.Disposable {
  return vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, { createDebugAdapterTracker: trackWaits });
}

function trackWaits(session: vscode.DebugSession): vscode.DebugAdapterTracker {
  const item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  item.name = 'Kedi Waits';
  item.tooltip = 'Show Model Calls';
  item.command = 'kediDebugger.showModelCalls';
  /** By id, the oldest first. */
  const titles = new Map<string, string>();

  const draw = (): void => {
    const [oldest] = titles.values();
    if (oldest === undefined) return item.hide();
    const others = titles.size > 1 ? ` (+${titles.size - 1})` : '';
    item.text = `$(loading~spin) ${withoutIcons(oldest)}${others}`;
    item.show();
  };

  return {
    onDidSendMessage({ event, body }: DebugProtocol.ProgressStartEvent) {
      // This request fails only when the session has gone.
      if (event === 'initialized') session.customRequest('kediWaits').then(undefined, () => undefined);
      if (event === 'kediWaitStart') titles.set(body.progressId, body.title);
      else if (event === 'kediWaitEnd') titles.delete(body.progressId);
      else return;
      draw();
    },
    onWillStopSession: () => item.dispose(),
    onExit: () => item.dispose(),
  };
}
