import * as vscode from 'vscode';

export const DEBUG_TYPE = 'kedi';
export const UNTRUSTED = 'Kedi programs run only in a trusted workspace.';

interface Manifest {
  contributes?: { debuggers?: { type?: string }[] };
}

/**
 * Another extension that declares the debug type. VS Code lets only one serve it, and the second to try fails to
 * activate, so we must know before we try.
 */
export function conflictingExtension({ extension: ours }: vscode.ExtensionContext): string | undefined {
  return vscode.extensions.all.find(
    ({ id, packageJSON }) =>
      id !== ours.id && (packageJSON as Manifest).contributes?.debuggers?.some(({ type }) => type === DEBUG_TYPE),
  )?.id;
}

/** Starts the adapter that the extension carries, on the editor's own Node. */
export function registerAdapter(context: vscode.ExtensionContext): vscode.Disposable {
  return vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
    createDebugAdapterDescriptor() {
      if (!vscode.workspace.isTrusted) throw new Error(UNTRUSTED);
      const args = [context.asAbsolutePath('kedi-debugger.js'), '--stdio'];
      // The adapter keeps this variable from the program.
      return new vscode.DebugAdapterExecutable(process.execPath, args, { env: { ELECTRON_RUN_AS_NODE: '1' } });
    },
  });
}

export const isRestart = (command: string): boolean => command === 'restart' || command === 'restartFrame';

/** A notification makes a link of any Markdown, and a message may quote the program or a file's name. */
export const unlinked = (message: string): string => message.replaceAll('](', ']\u2060(');

/** The status bar and a quick pick make an icon of `$(name)`. */
export const withoutIcons = (text: string): string => text.replaceAll('$(', '\\$(');

export function showError(message: string): void {
  void vscode.window.showErrorMessage(unlinked(message));
}

/** A command whose failure is a message for the user. */
export function registerCommand<Args extends unknown[]>(
  name: string,
  action: (...args: Args) => PromiseLike<unknown> | undefined,
): vscode.Disposable {
  return vscode.commands.registerCommand(`kediDebugger.${name}`, async (...args: Args) => {
    try {
      await action(...args);
    } catch (error) {
      showError((error as Error).message);
    }
  });
}

/** For a `when` clause of the manifest. */
export function setContext(name: string, value: boolean): Thenable<unknown> {
  return vscode.commands.executeCommand('setContext', `kediDebugger.${name}`, value);
}
