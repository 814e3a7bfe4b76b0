/** Where the text of an artifact is kept. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asKediError, KediError } from '../../errors';

export interface Payload {
  read(): string;
  remove(): void;
}

export const inMemory = (text: string): Payload => ({ read: () => text, remove: () => undefined });

/** Has the process that wrote it, and the time at which it expires. */
const FILE_NAME = /^artifact-(\d+)-(\d+)-[\da-f-]{36}\.txt$/;
const swept = new Set<string>();
const erase = (path: string): void => rmSync(path, { force: true });
/** A Python application may leave many sessions behind while it runs. */
const abandoned = new FinalizationRegistry(erase);

/** The file outlasts the run. Nobody learns of it before it is whole. */
export function inFile(text: string, root: string, ttlSeconds: number): Payload {
  const folder = resolve(root);
  const path = join(folder, `artifact-${process.pid}-${Math.ceil(Date.now() + ttlSeconds * 1000)}-${randomUUID()}.txt`);
  orFail(`The artifact could not be written under ${root}`, () => {
    mkdirSync(folder, { recursive: true });
    if (swept.size < swept.add(folder).size) removeExpired(folder);
    writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
  });
  const payload = {
    read: () => orFail('The artifact could not be read', () => readFileSync(path, 'utf8')),
    remove: () => erase(path),
  };
  abandoned.register(payload, path);
  return payload;
}

/** Spares those of a run that goes on, since its time stands still at a stop. */
function removeExpired(folder: string): void {
  for (const name of readdirSync(folder)) {
    const [, pid, expires] = FILE_NAME.exec(name) ?? [];
    if (Number(expires) <= Date.now() && hasEnded(Number(pid))) erase(join(folder, name));
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

function orFail<Result>(problem: string, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    throw new KediError('ArtifactAccessError', `${problem}: ${asKediError(error).message}`);
  }
}
