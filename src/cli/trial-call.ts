/** The call of `doctor --call`: a small program, launched like any other. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CallDetails } from '../../worker/protocol/call-feed';
import { initialize, launch } from '../client/launch';
import { callFacts, callWithId } from '../client/model-calls';
import type { LaunchArguments } from '../client/protocol';
import { withLocalAdapter } from './host';
import { isProviderPrefix, type Provider, PROVIDERS, splitModelId } from '../../base/providers';
import type { Variables } from '../python/selection';
import type { Finding } from './findings';

/** It takes two requests, and a third for a repair. A reasoning model needs room to think. */
const PROGRAM = `> settings:
  max_tokens: 2048
  request_retries: 0
  timeout: 120
> budget:
  request_limit: 3

@lucky_number() -> int:
  ###
  Gives the lucky number.
  ###
  = \`47\`

> use: lucky_number
> approval: allow
[number: int] << Call lucky_number once, then give its result.
`;

interface Trial {
  /** Undefined if the program did not get that far. */
  call?: CallDetails;
  stderr: string;
}

export async function tryCall(config: Pick<LaunchArguments, 'model' | 'cwd' | 'python'>): Promise<Trial> {
  const folder = mkdtempSync(join(tmpdir(), 'kedi-doctor-'));
  // A signal ends the process from within the session.
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const program = join(folder, 'doctor.kedi');
  writeFileSync(program, PROGRAM);
  const trial: Trial = { stderr: '' };
  await withLocalAdapter({ ...config, program, stopOnEntry: false }, async ({ client }, launched) => {
    client.on('output', ({ category, output }) => {
      if (category === 'stderr') trial.stderr += output;
    });
    const exits = client.collect('exited');
    await initialize(client);
    await launch(client, launched, () => client.request('setExceptionBreakpoints', { filters: [] }));
    await exits.take();
    trial.call = await callWithId(client, 1);
    return 0;
  });
  return trial;
}

const STEPS = ['Key', 'URL', 'TLS', 'Model', 'Structure', 'Tools'] as const;
type Step = (typeof STEPS)[number];

/** Statuses say little here: a bad key can be a 400, and a 404 can be about the path or the model. */
const NAMED_BY_SERVER: [Step, RegExp][] = [
  ['Key', /api.?key|credential/i],
  ['Tools', /\btool|function.?call/i],
  ['Structure', /schema|response.?format|json.?mode/i],
  ['Model', /model|deployment/i],
];

/** Reads the call's record as steps: those that passed, the one that failed, and those not checked. */
export function stepsOf({ call, stderr }: Trial, model: string, env: Variables): Record<string, Finding> {
  if (!call) return { Launch: { facts: [], problem: stderr.trim() || 'The program did not start.' } };
  const prefix = splitModelId(model)?.prefix ?? '';
  const provider = isProviderPrefix(prefix) ? PROVIDERS[prefix] : undefined;
  const facts = factsOf(
    call,
    provider?.keyVariables.find((name) => env[name]),
  );
  const problems: Partial<Record<Step, string>> = {};
  if (call.state !== 'done') problems[failedStep(call, provider)] = call.error ?? stderr.trim();
  else if (!facts.Tools) problems.Tools = 'The server took the tool, but the model answered without using it.';
  const findingOf = (step: Step): Finding => {
    const [fact, problem] = [facts[step], problems[step]];
    return { facts: fact ? [fact] : problem ? [] : ['Not checked.'], problem };
  };
  return Object.fromEntries(STEPS.map((step) => [step, findingOf(step)]));
}

function factsOf(call: CallDetails, keyVariable: string | undefined): Record<Step, string | undefined> {
  const { attempts = [], tools = [], state, answer } = call;
  const { route, status } = attempts[0] ?? {};
  const isAnswered = attempts.some((attempt) => attempt.answer !== undefined);
  const isPlain = route?.url.startsWith('http:');
  const used = tools.find(({ result }) => result !== undefined);
  const when = (holds: unknown, fact: string): string | undefined => (holds ? fact : undefined);
  return {
    Key: keyVariable
      ? `${keyVariable} is set${isAnswered ? ', and was accepted' : ''}.`
      : when(isAnswered, 'No key is set, and the request was accepted.'),
    URL: route && route.url + (route.proxy ? `, through the proxy in ${route.proxy}` : ''),
    TLS: isPlain ? 'None: the URL is plain HTTP.' : when(status, 'The connection is encrypted.'),
    Model: when(isAnswered, `It answered: ${callFacts(call).join(', ')}.`),
    Structure: when(state === 'done', `The answer has the type asked for: ${answer}`),
    Tools: used && `The model called ${used.name} and was sent the result.`,
  };
}

function failedStep({ attempts = [], tools = [], error = '' }: CallDetails, provider: Provider | undefined): Step {
  const last = attempts.at(-1);
  if (!provider) return 'Model';
  if (!last) {
    const placing = [...provider.baseUrlVariables, ...(provider.requiredVariables ?? [])];
    return placing.some((name) => error.includes(name)) ? 'URL' : 'Key';
  }
  const { status, route, answer, errors = [] } = last;
  if (route?.hasTlsFailed) return 'TLS';
  if (status === undefined) return route?.hasTimedOut ? 'Model' : 'URL';
  if (answer !== undefined) return errors.length === 0 && tools.length > 0 ? 'Tools' : 'Structure';
  if (status === 401) return 'Key';
  if (status < 300 || status === 429) return 'Model';
  const words = errors.join().replace(/^.*?HTTP \d+/s, '');
  const named = NAMED_BY_SERVER.find(([, pattern]) => pattern.test(words))?.[0];
  if (status === 403) return named ?? 'Key';
  return status < 400 ? 'URL' : (named ?? (status === 404 || status === 405 ? 'URL' : 'Model'));
}
