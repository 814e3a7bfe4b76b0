import * as vscode from 'vscode';

export const TRACE_EDITOR = 'kediDebugger.trace';

export const isTrace = (program: unknown): boolean => typeof program === 'string' && /\.keditrace$/i.test(program);

/** The trace in the active tab. */
export function activeTrace(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputCustom && input.viewType === TRACE_EDITOR ? input.uri : undefined;
}
