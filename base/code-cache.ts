/** Starts a bundle from V8's code cache, which spares a launch the time to compile it. Node 20 has no cache of its own. */
import { accessSync, constants, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** `file` holds one function expression, and has a hash in its name, so that no cache outlives its source. */
export function startBundle(file: string, module: NodeJS.Module, require: NodeJS.Require): void {
  const filename = join(module.path, file);
  const cachePath = `${filename}.${process.version}-${process.arch}.cache`;
  const source = readFileSync(filename, 'utf8');
  let script = fromCache(source, filename, cachePath);
  // A read-only installation could keep no cache, so it compiles only what it runs.
  if (!script && !isWritable(module.path)) script = new Script(source, { filename });
  if (!script) {
    // A cache holds only the functions that have been compiled, so this compiles them all.
    const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
    setFlagsFromString('--no-lazy');
    script = new Script(source, { filename });
    setFlagsFromString('--lazy');
    writeCache(script, cachePath);
  }
  (script.runInThisContext() as (...parameters: unknown[]) => void)(module, module.exports, require, module.path);
}

function fromCache(source: string, filename: string, cachePath: string): Script | undefined {
  try {
    const script = new Script(source, { filename, cachedData: readFileSync(cachePath) });
    return script.cachedDataRejected ? undefined : script;
  } catch {
    return undefined;
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function writeCache(script: Script, cachePath: string): void {
  try {
    writeFileSync(`${cachePath}.${process.pid}`, script.createCachedData());
    renameSync(`${cachePath}.${process.pid}`, cachePath);
  } catch {
    // The next start is a little slower.
  }
}
