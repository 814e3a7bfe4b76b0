/** Sets up the managed environment, taking turns with other launches. A launch that finds it ready never loads this. */
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { messageOf } from '../failures';
import { Installation } from './installation';
import type { ManagedEnvironment } from './managed';
import { failureNotePath, findObstacle, rememberFailure } from './obstacle';
import type { Variables } from './selection';

/** The holder touches the lock every second. One that was killed holds it for this long. */
const STALE_LOCK_MS = 4000;
const LOCK_POLL_MS = 100;

export interface SetUpHost {
  /** Aborting ends set-up, which rejects once its processes are gone. */
  signal: AbortSignal;
  mask(text: string): string;
  /** Tells the user what set-up is doing now. */
  step(text: string): void;
}

/** Rejects with the reason, worded to follow a colon, if the environment cannot be made ready. */
export async function setUp(managed: ManagedEnvironment, env: Variables, host: SetUpHost): Promise<void> {
  const throwObstacle = (): void => {
    const obstacle = findObstacle(managed, env);
    if (obstacle) throw new Error(obstacle);
  };
  throwObstacle();
  await withLock(managed, host, async (signal) => {
    // The launch before us may have succeeded or failed meanwhile.
    if (managed.state() === 'ready') return;
    throwObstacle();
    try {
      await new Installation(managed, env, signal, (text) => host.step(text)).run();
      await rm(failureNotePath(managed), { force: true });
    } catch (error) {
      signal.throwIfAborted();
      rememberFailure(managed, env, host.mask(messageOf(error)));
      throwObstacle();
    }
  });
}

/** Rejects as `setUp` does. A failure is not remembered, since only runs that need Monty wait for it. */
export async function addSandbox(managed: ManagedEnvironment, env: Variables, host: SetUpHost): Promise<void> {
  await withLock(managed, host, async (signal) => {
    if (managed.lacksSandbox()) await new Installation(managed, env, signal, (text) => host.step(text)).addSandbox();
  });
}

/** A lock can be lost, as when the machine sleeps. `work` is then aborted, and starts again at its next turn. */
async function withLock<T>(
  { home, folder }: ManagedEnvironment,
  host: SetUpHost,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  await mkdir(home, { recursive: true });
  for (let isFirstTry = true; ; isFirstTry = false) {
    const lost = new AbortController();
    const release = await lock(folder, {
      lockfilePath: join(home, 'debugger-setup.lock'),
      realpath: false,
      stale: STALE_LOCK_MS,
      update: 1000,
      onCompromised: (error) => lost.abort(error),
    }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (!release) {
      if (isFirstTry) host.step('waiting for another launch that is setting it up');
      await delay(LOCK_POLL_MS, undefined, { signal: host.signal });
      continue;
    }
    try {
      return await work(AbortSignal.any([host.signal, lost.signal]));
    } catch (error) {
      if (!lost.signal.aborted) throw error;
    } finally {
      if (!lost.signal.aborted) await release();
    }
  }
}
