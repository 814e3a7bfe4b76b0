/** Fills in what a launch leaves out, and sees to it that the program on disk is the one on screen. */
import { isAbsolute, resolve } from 'node:path';
import * as vscode from 'vscode';
import { DEBUG_TYPE, showError, UNTRUSTED } from './adapter';
import { configuredPython } from './python';
import { saveSources } from './saving';
import { activeTrace, isTrace } from './traces/files';

/** As the user wrote it: the adapter does the validation. */
interface Launch extends vscode.DebugConfiguration {
  program?: unknown;
  module?: unknown;
  cwd?: unknown;
  python?: unknown;
}

type Folder = vscode.WorkspaceFolder | undefined;

const SOURCE_FILE = /\.(?:kedi|pyw?)$/i;
const EXTENSIONS: Record<string, string | undefined> = { kedi: '.kedi', python: '.py' };
const ACTIVE_FILE = /\$\{(?:file|relativeFile|fileBasename)\}/;

export function registerLaunchDefaults(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      resolveDebugConfiguration: withDefaults,
      resolveDebugConfigurationWithSubstitutedVariables: withSavedProgram,
    }),
    vscode.commands.registerCommand('kediDebugger.debugPythonFile', debugPythonFile),
  );
}

/** The editor's title bar gives its file, and the Command Palette none. */
async function debugPythonFile(file = vscode.window.activeTextEditor?.document.uri): Promise<void> {
  if (!file) return showError('Open the Python file that you want to debug.');
  if (file.scheme === 'untitled') return showError('Save this program as a .py file before you run it.');
  const launch = { ...launchOf(file.fsPath), name: 'Kedi: Python File' };
  await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), launch);
}

/** For a file that has no entry in launch.json. It stops on entry only if it could stop nowhere else. */
function launchOf(program: string): Launch {
  const stopOnEntry = !vscode.debug.breakpoints.some(canStop);
  return { type: DEBUG_TYPE, request: 'launch', name: 'Kedi: Current File', program, stopOnEntry };
}

function canStop(breakpoint: vscode.Breakpoint): boolean {
  if (!breakpoint.enabled || breakpoint.logMessage) return false;
  return !(breakpoint instanceof vscode.SourceBreakpoint) || SOURCE_FILE.test(breakpoint.location.uri.path);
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
  const launch: Launch = isImplicit ? { ...given, ...launchOf('${file}') } : given;
  const program = typeof launch.program === 'string' ? launch.program : '';
  const runsActive = ACTIVE_FILE.test(program);
  // A trace needs no Python, and its tab is no text editor.
  if (isTrace(program) || (runsActive && activeTrace())) return launch;
  const extension = active && EXTENSIONS[active.languageId];
  if (runsActive && active?.isUntitled)
    return cancel(`Save this program as a ${extension ?? '.kedi'} file before you run it.`);
  if (isImplicit && !extension) return cancel('Open the .kedi or .py file that you want to run.');
  const isPython = launch.module !== undefined || (runsActive ? extension === '.py' : /\.pyw?$/i.test(program));
  const home = isImplicit && active ? (vscode.workspace.getWorkspaceFolder(active.uri) ?? folder) : folder;
  return {
    ...launch,
    cwd: launch.cwd ?? home?.uri.fsPath,
    python: launch.python ?? (await configuredPython(home?.uri, isPython)),
    kediDiagnostics: true,
  };
}

async function withSavedProgram(folder: Folder, launch: Launch): Promise<Launch | undefined> {
  // The adapter's own working directory is the editor's, which means nothing to the user.
  const placed = { ...launch, cwd: from(folder?.uri.fsPath, launch.cwd) };
  if (launch.request === 'attach' || isTrace(launch.program)) return placed;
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
