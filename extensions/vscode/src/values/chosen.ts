/** Which value a command is about: a row of Variables or Watch, or an expression that the user types. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { DEBUG_TYPE } from '../adapter';

/** What VS Code hands to a command in a row's menu. */
export interface MenuItem {
  container?: { variablesReference?: number };
  variable: DebugProtocol.Variable;
}

export interface ChosenValue {
  session: vscode.DebugSession;
  title: string;
  /** Absent where none reaches the value, as for a variable that an inner one hides. */
  expression?: string;
  /** The frame that was selected. Like `container`, it holds only for this stop. */
  frameId: number;
  /** Of the scope or the value that has a row named `title`. */
  container?: number;
}

/** How a request names the value. */
export function argumentsOf({ title, expression, frameId, container }: ChosenValue): object {
  return expression ? { expression, frameId } : { variablesReference: container, name: title };
}

/** The selected frame, if it is a stopped Kedi program's. */
export function selectedFrame(): vscode.DebugStackFrame | undefined {
  const item = vscode.debug.activeStackItem;
  return item instanceof vscode.DebugStackFrame && item.session.type === DEBUG_TYPE ? item : undefined;
}

/** Undefined if the user cancels. */
export async function chosenValue(item: MenuItem | undefined, title: string): Promise<ChosenValue | undefined> {
  const expression = item ? item.variable.evaluateName : await askForExpression(title);
  const name = expression || item?.variable.name;
  if (!name) return undefined;
  const frame = selectedFrame();
  if (!frame) throw new Error(`${title} needs a Kedi program that is stopped.`);
  const container = item?.container?.variablesReference;
  return { session: frame.session, frameId: frame.frameId, title: name, expression, container };
}

function askForExpression(title: string): Thenable<string | undefined> {
  const editor = vscode.window.activeTextEditor;
  const value = editor?.selection.isSingleLine ? editor.document.getText(editor.selection) : '';
  return vscode.window.showInputBox({ title, value, prompt: 'An expression in the selected frame' });
}
