/** Where each system keeps the programs and VS Code extensions that a user has installed. */
import { accessSync, constants, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWindows } from './platform';

export const COMMAND_SUFFIXES = isWindows ? ['.exe', '.bat', '.cmd', ''] : [''];

/** A name on PATH, a whole path, or one under `~/`. A final `*` stands for a version, and the newest wins. */
export function findCommand(name: string): string | undefined {
  // A relative entry of PATH would come to mean a folder of the project.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const whole = name.startsWith('~/') ? join(homedir(), name.slice(2)) : name;
  return (isAbsolute(whole) ? [whole] : folders.map((folder) => join(folder, name)))
    .flatMap((path) => (path.endsWith('*') ? versionsOf(path.slice(0, -1)) : path))
    .flatMap((path) => COMMAND_SUFFIXES.map((suffix) => path + suffix))
    .find(isExecutable);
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
