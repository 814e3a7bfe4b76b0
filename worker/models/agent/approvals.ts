/** Whether a tool call may go ahead. */
import type { Decision } from './handlers';
import type { Json } from '../request';
import { type JsonObject, type Policy, type Risk, RISKS, type Tool } from './tool';

const ENV_FILE = /(?:^|[\\/])\.env(?:\.[^\\/]*)?$/i;

export interface Approval {
  decision: 'allowed' | 'denied' | 'not needed';
  reason: string;
  /** Nothing in the program says what to do. */
  lacksPolicy?: boolean;
}

export interface PendingCall {
  tool: Tool;
  /** As they stand, after every edit so far. */
  arguments(): JsonObject;
  ask(handler: Extract<Policy, object>, risk: Risk): Promise<Decision>;
  askPerson(risk: Risk): Promise<boolean | undefined>;
  edit(decision: Decision): Promise<void>;
}

/** Each policy is asked, outermost first. An edit that raises the risk is put to them all again. */
export async function approve(pending: PendingCall, policies: readonly (Policy | undefined)[]): Promise<Approval> {
  const risk = riskOf(pending);
  if (risk === 'read_only') return { decision: 'not needed', reason: 'the tool is read-only' };
  let reason = 'the policy is allow';
  for (const policy of policies) {
    if (policy === undefined) {
      const isAllowed = await pending.askPerson(risk);
      if (isAllowed === undefined)
        return { decision: 'denied', reason: `the tool is ${risk}, and no approval policy is set`, lacksPolicy: true };
      if (!isAllowed) return { decision: 'denied', reason: 'the user denied it' };
      reason = 'the user allowed it';
      continue;
    }
    if (policy === 'deny') return { decision: 'denied', reason: 'the policy is deny' };
    if (policy === 'allow') continue;
    const decision = await pending.ask(policy, risk);
    if (decision.action === 'deny')
      return { decision: 'denied', reason: decision.reason ?? 'the approval handler denied it' };
    reason = decision.reason ?? 'the approval handler allowed it';
    if (decision.action === 'edit') await pending.edit(decision);
    if (RISKS.indexOf(riskOf(pending)) > RISKS.indexOf(risk)) return approve(pending, policies);
  }
  return { decision: 'allowed', reason };
}

function riskOf(pending: PendingCall): Risk {
  const { tool } = pending;
  const data = pending.arguments();
  const isSensitive =
    tool.origin !== 'kedi' && (namesEnvFile(data) || (tool.origin === 'builtin' && data.secret_files === true));
  return isSensitive ? 'sensitive' : tool.risk;
}

function namesEnvFile(value: Json | undefined): boolean {
  if (typeof value === 'string') return ENV_FILE.test(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(namesEnvFile);
}
