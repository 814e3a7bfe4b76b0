/** Sends one request several times, in a worker that has no run. Nothing is retried or repaired, and no tool runs. */
import type { ErrorObject } from 'ajv';
import { parseJson } from '../../../base/json';
import { limits } from '../../../base/limits';
import { asKediError } from '../../errors';
import type { AttemptRecord } from '../../protocol/calls';
import type { Sample, SampleJob, SampleResults } from '../../protocol/samples';
import { Prices } from '../prices';
import { sendRequest } from '../providers/transport';
import { type JsonSchema, type Reply, UnusableReply, type Wire } from '../request';
import { requestOf } from './rebuild';

type Judge = (text: string) => string[];

/** Once `signal` aborts, it gives what has been sent by then. Rejects if the request cannot be sent at all. */
export async function sample(job: SampleJob, signal: AbortSignal): Promise<SampleResults> {
  const { cwd, env, envFile } = job.place;
  for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, env);
  process.chdir(cwd);
  const request = requestOf(job);
  const [judge, prices] = await Promise.all([judgeFor(request.schema), Prices.load()]);
  const { drawn, secrets }: SampleResults = { drawn: [], secrets: [] };
  let refusal: unknown;

  const draw = async (): Promise<void> => {
    const wire: Wire = {};
    const began = performance.now();
    let reply: Reply | undefined;
    let failure: string | undefined;
    try {
      reply = await sendRequest(request, { wire, signal, envFile, addSecret: (value) => secrets.push(value) });
    } catch (error) {
      if (wire.body === undefined) return void (refusal = error);
      if (error instanceof UnusableReply) reply = error.reply;
      failure = signal.aborted ? 'cancelled' : asKediError(error).message;
    }
    const durationMs = performance.now() - began;
    const { outcome, answer, problems } = failure === undefined ? verdictOn(reply as Reply, judge) : failed(failure);
    const { usage, reasoning } = reply ?? {};
    const measures = { startedMs: 0, durationMs, usage, cost: prices.of(request, usage, wire.route?.url) };
    const said = { status: wire.status, reasoning, answer, errors: problems };
    drawn.push({
      outcome,
      attempt: { model: request.model, source: 'live', ...measures, ...said } satisfies AttemptRecord,
    });
  };

  let left = job.count;
  const drawInTurn = async (): Promise<void> => {
    while (left-- > 0 && !signal.aborted && !refusal) await draw();
  };
  await Promise.all(Array.from({ length: limits.samplesAtOnce }, drawInTurn));
  if (drawn.length === 0 && !signal.aborted) throw asKediError(refusal);
  return { drawn, secrets };
}

type Verdict = Pick<Sample, 'outcome' | 'answer' | 'problems'>;

const failed = (reason: string): Verdict => ({ outcome: 'failed', problems: [reason] });

function verdictOn({ text, rejection, toolRequests }: Reply, judge: Judge): Verdict {
  if (toolRequests.length > 0)
    return { outcome: 'tools', answer: toolRequests.map((tool) => `${tool.name}(${tool.arguments})`).join(', ') };
  const problems = rejection ? [rejection] : judge(text);
  return problems.length > 0 ? { outcome: 'invalid', answer: text, problems } : { outcome: 'valid', answer: text };
}

/** By the schema alone: the program's own validators are code, which may be gone and must not run unasked. */
async function judgeFor(schema: JsonSchema | undefined): Promise<Judge> {
  if (!schema) return () => [];
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  const check = new Ajv2020({ strict: false, logger: false, allErrors: true, meta: false, verbose: true }).compile(
    schema,
  );
  return (text) => {
    const answer = parseJson(text);
    if (answer === undefined) return ['The answer is not JSON'];
    if (check(answer)) return [];
    for (const error of check.errors ?? []) convert(answer, error);
    return (check(answer) ? [] : (check.errors ?? [])).map(
      ({ instancePath, message }) => `${instancePath.slice(1).replaceAll('/', '.') || 'The answer'} ${message}`,
    );
  };
}

/** A run takes "13" for a number and "true" for a bool. Ajv's own conversion would also take 13 for a text. */
function convert(answer: unknown, { keyword, schema, data, instancePath }: ErrorObject): void {
  if (keyword !== 'type' || typeof data !== 'string') return;
  const value = parseJson(data.toLowerCase());
  if (typeof value === 'object' || typeof value !== (schema === 'integer' ? 'number' : schema)) return;
  const steps = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const name = steps.pop();
  const holder = steps.reduce((outer, step) => (outer as Record<string, unknown>)[step], answer);
  if (name !== undefined) Reflect.set(holder as object, name, value);
}
