import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { limits } from '../../base/limits';
import { type Failure, pathTooLong } from '../failures';
import { resolvePath } from '../launch/paths';
import { realPath } from '../run/source-file';

/** In a remote window, VS Code leaves the source of a hover as its own URI for the file. */
const REMOTE_ORIGIN = /^vscode-remote:\/\/[^/]*/;

/** How this client counts and spells. Behind it, lines and columns count from 1 and a file is its real path. */
export class ClientFormat {
  supportsProgress = false;
  supportsInvalidated = false;
  /** It shows the program's waits in a way of its own, and gets them as events of ours in place of progress. */
  wantsWaits = false;
  /** It marks syntax errors in its editor, and gets them as `kediDiagnostics` events too. */
  wantsDiagnostics = false;
  /** VS Code stops listening to a session whose `restart` fails, and can then neither end it nor start another. */
  acceptsFailedRestart = true;
  /** VS Code's dialog for a failed launch offers to open launch.json, unless the failure links to a command. */
  linkToProblems?: Failure['link'];
  /** Where a relative path starts. */
  private directory = '.';
  private firstLine = 1;
  private firstColumn = 1;
  private usesUris = false;
  /** The client's latest name for a real file or directory. Under any other name, an editor opens a second tab. */
  private readonly spellings = new Map<string, string>();
  /** The source reference of each text that no file holds. */
  private readonly references = new Map<string, number>();

  adopt(client: Omit<DebugProtocol.InitializeRequestArguments, 'adapterID'>): void {
    this.firstLine = client.linesStartAt1 === false ? 0 : 1;
    this.firstColumn = client.columnsStartAt1 === false ? 0 : 1;
    this.usesUris = client.pathFormat === 'uri';
    this.supportsProgress = client.supportsProgressReporting === true;
    this.supportsInvalidated = client.supportsInvalidatedEvent === true;
    this.acceptsFailedRestart = client.clientID !== 'vscode';
    if (client.clientID === 'vscode')
      this.linkToProblems = { url: 'command:workbench.panel.markers.view.focus', urlLabel: 'Show Problems' };
    this.wantsWaits = false;
  }

  /** Relative paths start at `cwd` from now on, and the files under it are spelled as it is. */
  workIn(cwd: string): void {
    this.directory = cwd;
    this.pathIn(cwd);
  }

  lineIn(line: number): number {
    return line + 1 - this.firstLine;
  }

  lineOut(line: number): number {
    return line - 1 + this.firstLine;
  }

  columnIn(column: number): number {
    return column + 1 - this.firstColumn;
  }

  columnOut(column: number): number {
    return column - 1 + this.firstColumn;
  }

  /** The real path behind a path or URI. Its spelling is kept, and its directory's for the files beside it. */
  pathIn(given: string): string {
    const spelled = resolvePath(given.replace(REMOTE_ORIGIN, 'file://'), this.directory);
    if (spelled.length > limits.pathChars) throw pathTooLong();
    const real = realPath(spelled);
    this.spellings.set(realPath(dirname(spelled)), dirname(spelled)).set(real, spelled);
    return real;
  }

  /** From now on the client asks us for this source, and looks for no file. */
  serve(path: string): void {
    if (!this.references.has(path)) this.references.set(path, this.references.size + 1);
  }

  sourceOut(real: string): DebugProtocol.Source {
    const path = this.spell(real);
    const source = { name: basename(path), path: this.usesUris ? pathToFileURL(path).href : path };
    const sourceReference = this.references.get(real);
    return sourceReference ? { ...source, sourceReference } : source;
  }

  private spell(real: string): string {
    const parent = dirname(real);
    return this.spellings.get(real) ?? (parent === real ? real : join(this.spell(parent), basename(real)));
  }
}
