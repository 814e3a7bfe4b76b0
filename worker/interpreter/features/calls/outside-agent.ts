/** A call under `> agent: acp:`: what it may ask for, and the agent that answers it. */
import { createHash } from 'node:crypto';
import { basename, relative, resolve, sep } from 'node:path';
import { secretsIn } from '../../../../base/environment-secrets';
import { isRecord } from '../../../../base/json';
import { KediError } from '../../../errors';
import { Agents } from '../../../models/acp/agents';
import type { AgentCommand, OutsideAgent } from '../../../models/acp/outside-agent';
import type { AnswerFormat } from '../../../models/plan';
import type { Configuration } from '../../state';
import type { AgentContext, CallEnvironment } from '../agents/agent';
import { TEXT_FORMAT } from './answer-formats';

const FEATURES = ['profile_override', 'settings', 'stream_events', 'hooks'];
/** Node's timers hold no more. */
const LONGEST_SECONDS = 2_000_000;

export function outsideAgentFor(
  context: AgentContext,
  environment: CallEnvironment,
  format: AnswerFormat,
): OutsideAgent {
  const { backend, settings, history } = environment.configuration;
  const lacking = lackingFor(environment, format);
  if (lacking) throw new KediError('NotImplementedError', `an ACP agent does not support ${lacking}`);
  if (history.enabled) context.note('An ACP agent starts each call afresh, so > history: gives it no earlier turns.');

  const [cwd, env, seconds] = [settings.cwd ?? '.', settings.env ?? {}, settings.timeout ?? undefined];
  if (typeof cwd !== 'string') throw new KediError('TypeError', 'the setting cwd must be a str');
  if (!isRecord(env) || !Object.values(env).every((value) => typeof value === 'string'))
    throw new KediError('TypeError', 'the setting env must be a dict of str to str, in backticks');
  if (seconds !== undefined && !(typeof seconds === 'number' && seconds > 0))
    throw new KediError('ValueError', 'the setting timeout must be a positive number of seconds');
  const command = { words: backend?.command ?? [], cwd: resolve(cwd), env: env as Record<string, string> };
  const agents = (context.outsideAgents ??= new Agents());
  return {
    digest: digestOf(command),
    sendRequest: (...turn) => agents.ask(command, seconds && Math.min(seconds, LONGEST_SECONDS), ...turn),
  };
}

function lackingFor({ configuration, child }: CallEnvironment, format: AnswerFormat): string | undefined {
  const { model, fallback, effort, tools, mcp, skills, capabilities, subagents, codemode, hooks } = configuration;
  const asked: [what: string, isAsked: unknown][] = [
    ['running as a subagent', child],
    ['a typed answer; ask for text, as in [answer] << …', format.judge !== TEXT_FORMAT.judge],
    ['> model:; choose its model in its own command or env', model],
    ['> fallback:', fallback.length],
    ['> effort:', effort],
    ["the program's tools", tools.length],
    ['> mcp:', mcp.length],
    ['> skills:', skills],
    ['capabilities', capabilities.length],
    ['subagents', subagents],
    ['code mode', codemode],
    ['native compaction', configuration.history.compaction],
    ['a history processor', configuration.history.processor],
    ...hooks.handlers.map(({ event }): [string, boolean] => [
      `a ${event} hook`,
      hooks.enabled && event !== 'user_prompt_submit',
    ]),
    ...requirementsOf(configuration),
  ];
  return asked.find(([, isAsked]) => isAsked)?.[0];
}

function requirementsOf({ requires }: Configuration): [string, boolean][] {
  return requires.map((feature) => [`the required feature '${feature}'`, !FEATURES.includes(feature)]);
}

/** The same on another machine, where the program and the project lie elsewhere and the keys are others. */
function digestOf({ words: [program = '', ...rest], cwd, env }: AgentCommand): string {
  const secret = secretsIn(env).map(({ name }) => name);
  const variables = Object.entries(env).filter(([name, value]) => value && !secret.includes(name));
  const folder = relative('.', cwd).split(sep);
  const text = JSON.stringify([basename(program, '.exe'), rest, folder, variables.sort()]);
  return createHash('sha256').update(text).digest('base64').slice(0, 16);
}
