/** Takes the editor to a place in a run: to its moment, or only to its line. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { Destination } from '../../../worker/protocol/moments';

/** The editor then shows it as it shows any stop. Rejects with a message for the user. */
export async function goTo(session: vscode.DebugSession, destination: Destination): Promise<void> {
  const selected = vscode.debug.activeStackItem;
  // A thread that runs is selected without a frame.
  const isStopped = selected instanceof vscode.DebugStackFrame && selected.session.id === session.id;
  await session.customRequest('kediGoTo', { ...destination, threadId: isStopped ? selected.threadId : undefined });
}

/** A trace's sources are no files, and can be read only while its session lasts. */
export const uriOf = (source: DebugProtocol.Source, session: vscode.DebugSession): vscode.Uri =>
  vscode.debug.asDebugSourceUri(source, session);

/** `line` counts from 1. The keyboard stays where it is. */
export async function revealLine(uri: vscode.Uri, line: number): Promise<void> {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  const options: vscode.TextDocumentShowOptions = { selection, preserveFocus: true };
  await vscode.commands.executeCommand('vscode.open', uri, options);
}
