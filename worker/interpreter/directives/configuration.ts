/** The immutable record that directives build, and that a model call takes from its statement. */
import type { Hook } from '../../models/agent/handlers';
import type { McpServer } from '../../models/agent/mcp';
import type { SkillSources } from '../../models/agent/skills';
import type { Policy, Tool } from '../../models/agent/tool';
import type { Json } from '../../models/request';
import type { Value } from '../../python/values';
import type { Contract } from '../contracts';
import type { Profile } from '../scope';
import type { CapabilityUse } from './capabilities';

export interface Configuration {
  readonly model?: string;
  readonly fallback: readonly string[];
  /** The model framework, or the outside agent, that was selected last. */
  readonly backend?: { kind: 'adapter' | 'agent'; name: string };
  readonly effort?: string;
  readonly instructions?: string;
  readonly settings: Readonly<Record<string, Json>>;
  readonly requires: readonly string[];
  readonly tools: readonly Tool[];
  readonly mcp: readonly McpServer[];
  readonly skills?: SkillSources;
  readonly capabilities: readonly CapabilityUse[];
  /** Only in a capability's bundle. */
  readonly isDeferred?: boolean;
  readonly artifacts: { enabled?: boolean; threshold?: number; exclude_tools?: string[] };
  readonly codemode?: boolean;
  readonly approval?: Policy;
  /** A direct hook comes from a directive outside any profile, and binds subagents too. */
  readonly hooks: { enabled: boolean; handlers: readonly (Hook & { isDirect: boolean })[] };
  /** Absent when there are none. Those of capabilities stay in their bundles. */
  readonly subagents?: readonly Profile[];
  readonly maxAgents?: number;
  /** The starts by `> task` since the profile was applied. */
  readonly taskStarts?: { used: number };
  readonly output?: Contract;
  readonly workflow?: 'delegate' | 'dynamic';
  /** The profile that was applied last. */
  readonly profileName?: string;
  readonly history: { enabled: boolean; processor?: Value; condition?: Value };
}

export const INITIAL_CONFIGURATION: Configuration = {
  fallback: [],
  settings: {},
  requires: [],
  tools: [],
  mcp: [],
  capabilities: [],
  artifacts: {},
  hooks: { enabled: true, handlers: [] },
  history: { enabled: false },
};

/** A procedure keeps the record of its definition, and takes only a missing model from its caller. */
export function configurationForCall(defined: Configuration, caller: Configuration): Configuration {
  return defined.model === undefined && caller.model !== undefined ? { ...defined, model: caller.model } : defined;
}
