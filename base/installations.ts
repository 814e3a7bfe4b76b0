/** Where each system keeps the programs and VS Code extensions that a user has installed. */
import { accessSync, constants, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { defaultPythonCommand, isWindows } from './platform';

export const COMMAND_SUFFIXES = isWindows ? ['.exe', '.bat', '.cmd', ''] : [''];

/** A name on PATH, a whole path, or one under `~/`. A final `*` stands for a version, and the newest wins. */
export function findCommand(name: string): string | undefined {
  const folders = foldersOf(process.env.PATH);
  const whole = name.startsWith('~/') ? join(homedir(), name.slice(2)) : name;
  return (isAbsolute(whole) ? [whole] : folders.map((folder) => join(folder, name)))
    .flatMap((path) => (path.endsWith('*') ? versionsOf(path.slice(0, -1)) : path))
    .flatMap((path) => COMMAND_SUFFIXES.map((suffix) => path + suffix))
    .find(isExecutable);
}

/** A relative entry of PATH would come to mean a folder of the project. */
const foldersOf = (path = ''): string[] => path.split(delimiter).filter((folder) => isAbsolute(folder));

const STORE_ALIASES = /[\\/]Microsoft[\\/]WindowsApps[\\/]?$/i;

/**
 * The commands that may start a Python of the system, the likeliest first. `python3` is often older than one beside it.
 * On Windows, python.org's installer puts only the `py` launcher on PATH, and `python` is then the Microsoft Store's
 * stub, which prints advice and fails. A Python from the Store has the stub's path, so it comes later, by name.
 */
export function systemPythons(path: string | undefined): [string, ...string[]] {
  const folders = isWindows ? foldersOf(path).filter((folder) => !STORE_ALIASES.test(folder)) : [];
  const found = ['python.exe', 'py.exe'].flatMap((name) => folders.map((folder) => join(folder, name)));
  const [first, ...others] = [...found.filter(isExecutable), defaultPythonCommand];
  return [first, ...others, 'python3.14', 'python3.13', 'python3.12', 'python3.11'];
}

const EXTENSION_HOMES = ['.vscode', '.vscode-server', '.vscode-insiders', '.vscode-oss', '.cursor'];
const EDITOR_COMMANDS = ['code', 'code-insiders', 'codium', 'cursor', 'code-server'];
/** From the folder above the one that holds an editor's command. */
const BUNDLED = ['resources/app', '.', 'lib/vscode', 'share/code-server/lib/vscode'];
const USUAL_APPS = [
  '/Applications/Visual Studio Code.app/Contents/Resources/app',
  '/usr/share/code/resources/app',
  '/snap/code/current/usr/share/code/resources/app',
];

/** The folders that may hold an extension: those that the user has installed, newest first, then an editor's own. */
export function extensionFolders(id: string): string[] {
  const installed = [...EXTENSION_HOMES, '.local/share/code-server'].flatMap((home) =>
    versionsOf(join(homedir(), home, 'extensions', `${id}-`)),
  );
  const apps = EDITOR_COMMANDS.flatMap((name) => findCommand(name) ?? []).flatMap((command) =>
    BUNDLED.map((app) => join(realpathSync(command), '..', '..', app)),
  );
  return [...installed, ...[...apps, ...USUAL_APPS].map((app) => join(app, 'extensions', id))];
}

/** The paths that go on from `stem` with a digit, newest first. */
function versionsOf(stem: string): string[] {
  const [folder, start] = [dirname(stem), basename(stem)];
  try {
    return readdirSync(folder)
      .filter((name) => name.startsWith(start) && /^\d/.test(name.slice(start.length)))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
