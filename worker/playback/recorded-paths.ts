import { join } from 'node:path';

/**
 * Gives each file of a trace a path below the trace's own, where no file can be. The paths that were recorded belong to
 * another machine, and perhaps to a stranger, so none of them reaches a client or the file system.
 */
export class RecordedPaths {
  private readonly paths = new Map<string, string>();
  /** In lower case, since some clients compare paths so. */
  private readonly taken = new Set<string>();

  constructor(private readonly tracePath: string) {}

  /** By the file's name. A namesake gets its folder's name too. */
  of(recorded: string): string {
    const known = this.paths.get(recorded);
    if (known !== undefined) return known;
    const [name = '_', folder = '_'] = recorded.split(/[\\/]/).reverse().slice(0, 2).map(plainName);
    const isFree = (each: string): boolean => !this.taken.has(each.toLowerCase());
    const relative = [name, join(folder, name)].find(isFree) ?? join(`${folder}:${this.paths.size}`, name);
    const path = join(this.tracePath, relative);
    this.taken.add(relative.toLowerCase());
    this.paths.set(recorded, path);
    return path;
  }
}

function plainName(name: string): string {
  return name.slice(-200).replace(/[\p{Cc}:]|^[. ]*$/gu, '_');
}
