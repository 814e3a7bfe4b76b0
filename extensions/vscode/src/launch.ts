/** Fills in what a launch leaves out, and sees to it that the program on disk is the one on screen. */
import { isAbsolute, resolve } from 'node:path';
import * as vscode from 'vscode';
import { DEBUG_TYPE, showError, UNTRUSTED } from './adapter';
import { configuredPython } from './python';
import { saveSources } from './saving';

/** As the user wrote it: the adapter does the validation. */
interface Launch extends vscode.DebugConfiguration {
  program?: unknown;
  cwd?: unknown;
  python?: unknown;
}

type Folder = vscode.WorkspaceFolder | undefined;

const ACTIVE_FILE = /\$\{(?:file|relativeFile|fileBasename)\}/;

export function registerLaunchDefaults(): vscode.Disposable {
  return vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
    resolveDebugConfiguration: withDefaults,
    resolveDebugConfigurationWithSubstitutedVariables: withSavedProgram,
  });
}

/** VS Code cancels a launch that resolves to undefined. */
function cancel(message: string): undefined {
  showError(message);
  return undefined;
}

/** Runs before variables are substituted, so a Python setting may use them too. */
async function withDefaults(folder: Folder, given: Launch): Promise<Launch | undefined> {
  if (!vscode.workspace.isTrusted) return cancel(UNTRUSTED);
  if (given.request === 'attach') return given;
  const active = vscode.window.activeTextEditor?.document;
  // With no launch.json, F5 brings an empty configuration.
  const isImplicit = !given.request;
  const launch: Launch = isImplicit
    ? { ...given, type: DEBUG_TYPE, request: 'launch', name: 'Kedi: Current File', program: '${file}' }
    : given;
  const runsActive = typeof launch.program === 'string' && ACTIVE_FILE.test(launch.program);
  if (runsActive && active?.isUntitled) return cancel('Save this program as a .kedi file before you run it.');
  if (isImplicit && active?.languageId !== 'kedi') return cancel('Open the .kedi file that you want to run.');
  const home = isImplicit && active ? (vscode.workspace.getWorkspaceFolder(active.uri) ?? folder) : folder;
  return {
    ...launch,
    cwd: launch.cwd ?? home?.uri.fsPath,
    python: launch.python ?? (await configuredPython(home?.uri)),
    kediDiagnostics: true,
  };
}

async function withSavedProgram(folder: Folder, launch: Launch): Promise<Launch | undefined> {
  // The adapter's own working directory is the editor's, which means nothing to the user.
  const placed = { ...launch, cwd: from(folder?.uri.fsPath, launch.cwd) };
  if (launch.request === 'attach') return placed;
  return saveSources(programOf(placed))
    .then(() => placed)
    .catch((error: Error) => cancel(error.message));
}

export const programOf = ({ cwd, program }: Launch): unknown => from(cwd, program);

/** A relative path made absolute. `~` and whatever is no path stay for the adapter. */
function from(base: unknown, path: unknown): unknown {
  const isRelative = typeof path === 'string' && !isAbsolute(path) && !path.startsWith('~');
  return isRelative && typeof base === 'string' ? resolve(base, path) : path;
}
