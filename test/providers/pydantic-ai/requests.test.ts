/** Kedi sends its requests through Pydantic AI, so a program and `.env` that work there must send the same here. */
import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PROVIDERS } from '../../../base/providers';
import { ensureVenv } from '../../../scripts/venv';
import type { Message } from '../../../worker/models/request';
import { ask } from '../servers';
import { type Call, type CallName, CALLS, NOT_COMPARED, SERVICE_ACCOUNT, SETUPS, SYSTEM } from './cases';
import { DELIBERATE } from './differences';
import { type Facts, factsOf } from './facts';
import { makeCertificates, type Received, startProxy } from './proxy';

/** The first run installs the providers' Python clients. */
const TIMEOUT_MS = 600_000;

const setups = SETUPS.map(({ calls = Object.keys(CALLS) as CallName[], ...setup }, at) => ({
  ...setup,
  calls: calls.map((name, index) => ({
    label: `${setup.model}${setup.variant ? ` with ${setup.variant}` : ''}, ${name}`,
    // The proxy's requests are told apart by their prompts.
    prompt: `Question ${at}.${index}?`,
    system: SYSTEM,
    tools: [],
    settings: {},
    ...(CALLS[name] as Call),
  })),
}));

type Env = Record<string, string | undefined>;
/** The error that ended each call, by its prompt. */
type Errors = Record<string, string>;

/** Nothing is inherited that could hold a key, and no client looks for a cloud's metadata server. */
function envOf(own: Env, proxy: Env, home: string): Env {
  const credentials = own.GOOGLE_APPLICATION_CREDENTIALS;
  return {
    SYSTEMROOT: process.env.SYSTEMROOT,
    HOME: home,
    USERPROFILE: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    NO_GCE_CHECK: 'true',
    METADATA_SERVER_DETECTION: 'none',
    ...proxy,
    ...own,
    GOOGLE_APPLICATION_CREDENTIALS: credentials && join(home, credentials),
  };
}

function writeServiceAccount(home: string): void {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const account = {
    type: 'service_account',
    client_email: 'tester@models.test',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    token_uri: 'https://models.test/token',
  };
  writeFileSync(join(home, SERVICE_ACCOUNT), JSON.stringify(account));
}

async function callThroughPydanticAi(python: string, proxy: Env, home: string): Promise<Errors> {
  const running = promisify(execFile)(python, [join(import.meta.dirname, 'calls.py')], { env: envOf({}, proxy, home) });
  onTestFinished(() => void running.child.kill());
  const work = setups.map(({ model, theirModel = model, env, calls }) => {
    return { model: theirModel, env: envOf(env, proxy, home), calls };
  });
  running.child.stdin!.end(JSON.stringify(work));
  return JSON.parse((await running).stdout);
}

async function callThroughOurs(proxy: Env, home: string): Promise<Errors> {
  const { connect } = Socket.prototype;
  const guard = vi.spyOn(Socket.prototype, 'connect').mockImplementation(function (this: Socket, ...given) {
    const [{ host }] = given.flat() as { host?: string }[];
    if (host !== '127.0.0.1') throw new Error(`a client went round the proxy to ${host}`);
    return connect.apply(this, given);
  });
  const errors: Errors = {};
  try {
    for (const { model, env, calls } of setups) {
      const wanted = envOf(env, proxy, home);
      for (const name of Object.keys({ ...process.env, ...wanted })) vi.stubEnv(name, wanted[name]);
      for (const { prompt, image, system, schema, tools, effort, settings } of calls) {
        const parts = [
          { type: 'text', text: prompt },
          { type: 'file', data: image, mediaType: 'image/png' },
        ];
        const messages = [{ role: 'user', content: image ? parts : prompt }] as Message[];
        await ask(model, { messages, system, schema, tools, effort, settings }).catch((error) => {
          errors[prompt] = error.message;
        });
      }
    }
  } finally {
    vi.unstubAllEnvs();
    guard.mockRestore();
  }
  return errors;
}

function outcomeOf(prompt: string, received: Received[], errors: Errors): Facts {
  const request = received.find(({ body }) => body.includes(prompt));
  return request ? factsOf(request) : { refusal: errors[prompt] };
}

function changesBetween(theirs: Facts, ours: Facts, { isNative }: Call): string[] {
  // The plain call has been compared. This one asks only whether a schema that we send is one that they could.
  if (isNative && ours.structure !== 'JSON Schema') return [];
  const names = Object.keys({ ...theirs, ...ours }).filter((name) => {
    if (theirs.refusal || ours.refusal) return name === 'refusal';
    return !isNative || name === 'structure';
  });
  return names
    .filter((name) => theirs[name] !== ours[name])
    .map((name) => `${name}: ${theirs[name] ?? '-'} -> ${ours[name] ?? '-'}`);
}

test('every prefix is compared with Pydantic AI, or says why it cannot be', () => {
  const covered = new Set([...SETUPS.map(({ model }) => model.split(':')[0]), ...Object.keys(NOT_COMPARED)]);
  expect([...covered].sort()).toEqual(Object.keys(PROVIDERS).sort());
});

test(
  "our requests differ from Pydantic AI's in the listed ways, and in no others",
  { timeout: TIMEOUT_MS },
  async () => {
    const python = ensureVenv('pydantic-ai-venv');
    const certificates = makeCertificates(python);
    const home = certificates.folder;
    writeServiceAccount(home);
    const [theirs, ours] = [await startProxy(certificates), await startProxy(certificates)];
    const [theirErrors, ourErrors] = await Promise.all([
      callThroughPydanticAi(python, theirs.env, home),
      callThroughOurs(ours.env, home),
    ]);

    const listed = DELIBERATE.flatMap(({ where = /./, changes }) => changes.map((change) => ({ where, change })));
    const unseen = new Set(listed);
    const unlisted: Record<string, string[]> = {};
    for (const call of setups.flatMap(({ calls }) => calls)) {
      const theirFacts = outcomeOf(call.prompt, theirs.received, theirErrors);
      const ourFacts = outcomeOf(call.prompt, ours.received, ourErrors);
      for (const found of changesBetween(theirFacts, ourFacts, call)) {
        const entries = listed.filter(({ where, change }) => {
          return where.test(call.label) && (typeof change === 'string' ? change === found : change.test(found));
        });
        for (const entry of entries) unseen.delete(entry);
        if (entries.length === 0) (unlisted[found] ??= []).push(call.label);
      }
    }
    expect.soft(unlisted, 'differences that are not listed').toEqual({});
    expect.soft([...unseen], 'listed differences that no longer occur').toEqual([]);
  },
);
