import * as vscode from 'vscode';

/** A notification makes a link of any Markdown, and a message may quote the program or a file's name. */
export function showError(message: string): void {
  void vscode.window.showErrorMessage(message.replaceAll('](', '] ('));
}
