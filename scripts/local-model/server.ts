/** SmolLM2 behind llama.cpp's server on loopback. What it needs is set up under .cache on first use. */
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ensureVenv } from '../venv';

const MODEL = 'SmolLM2-360M-Instruct';
const FOLDER = join(import.meta.dirname, '..', '..', '.cache', 'local-model');
/** The model's own template leaves tools out. This one has them, and asks for an answer after each result. */
const TEMPLATE = join(import.meta.dirname, 'chat-template.jinja');
const HOST = '127.0.0.1';
const START_MS = 120_000;
const POLL_MS = 200;

const isOnPath = (command: string): boolean => spawnSync(command, ['--version']).status === 0;

function ensureServer(): string {
  const prefix = join(FOLDER, 'llama.cpp');
  const installed = join(prefix, 'bin', 'llama-server');
  if (existsSync(installed)) return installed;
  if (isOnPath('llama-server')) return 'llama-server';
  if (!isOnPath('micromamba')) throw new Error("Put llama.cpp's llama-server on PATH, or micromamba to install it.");
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  execFileSync('micromamba', ['create', '--yes', '--prefix', prefix, ...channel, 'llama.cpp=*=cpu*'], {
    stdio: 'inherit',
  });
  return installed;
}

function ensureWeights(): string {
  const weights = join(FOLDER, `${MODEL}.gguf`);
  if (existsSync(weights)) return weights;
  const converter = join(import.meta.dirname, 'make_gguf.py');
  execFileSync(ensureVenv('model-venv'), [converter, `HuggingFaceTB/${MODEL}`, weights], { stdio: 'inherit' });
  return weights;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, HOST);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Gives `use` the base URL of a Chat Completions endpoint, which lasts until it returns. */
export async function withLocalModel(use: (baseUrl: string) => void): Promise<void> {
  mkdirSync(FOLDER, { recursive: true });
  const [command, weights, port] = [ensureServer(), ensureWeights(), await freePort()];
  const logPath = join(FOLDER, 'server.log');
  const log = openSync(logPath, 'w');
  // One slot, since answers that are batched together can differ from run to run.
  const options = ['--host', HOST, '--port', `${port}`, '--ctx-size', '2048', '--parallel', '1', '--offline'];
  const server = spawn(command, ['--model', weights, '--chat-template-file', TEMPLATE, ...options], {
    stdio: ['ignore', log, log],
  });
  try {
    const origin = `http://${HOST}:${port}`;
    const deadline = AbortSignal.timeout(START_MS);
    while (!(await fetch(`${origin}/health`, { signal: deadline }).catch(() => undefined))?.ok) {
      const hasEnded = (server.exitCode ?? server.signalCode) !== null;
      if (hasEnded || deadline.aborted) throw new Error(`llama-server did not start. See ${logPath}`);
      await delay(POLL_MS);
    }
    use(`${origin}/v1`);
  } finally {
    // It can outlive a SIGTERM that comes just after its start, and it has nothing to save.
    server.kill('SIGKILL');
  }
}
