/** The immutable record that directives build, and that a model call takes from its statement. */
import type * as tree from '../../../grammar/tree';
import type { McpServer } from '../../models/agent/mcp';
import type { SkillSources } from '../../models/agent/skills';
import type { Hook, Policy, Tool } from '../../models/agent/tool';
import type { ArtifactPolicy } from '../../models/artifacts/policy';
import type { CodeModeSettings } from '../../models/code-mode/settings';
import type { Json } from '../../models/request';
import type { Value } from '../../python';
import type { Contract } from './binding';

export interface CapabilityUse<Profile> {
  /** Its identity. */
  node: tree.Profile;
  /** What its members make of an empty record. */
  bundle: ConfigurationOf<Profile>;
  /** A later `> instructions:` withdraws its instructions, and leaves its tools. */
  guides: boolean;
}

/** `Profile` is that of `scope.ts`, which cannot be named here because a scope has a configuration. */
export interface ConfigurationOf<Profile> {
  readonly model?: string;
  readonly fallback: readonly string[];
  /** The model framework, or the outside agent, that was selected last. */
  readonly backend?: { kind: 'adapter' | 'agent'; name: string; command?: readonly string[] };
  readonly effort?: string;
  readonly instructions?: string;
  readonly settings: Readonly<Record<string, Json>>;
  readonly requires: readonly string[];
  readonly tools: readonly Tool[];
  readonly mcp: readonly McpServer[];
  readonly skills?: SkillSources;
  readonly capabilities: readonly CapabilityUse<Profile>[];
  /** Only in a capability's bundle. */
  readonly isDeferred?: boolean;
  readonly artifacts: Partial<ArtifactPolicy>;
  readonly codemode?: CodeModeSettings;
  readonly approval?: Policy;
  /** A direct hook comes from a directive outside any profile, and binds subagents too. */
  readonly hooks: { enabled: boolean; handlers: readonly (Hook & { isDirect: boolean })[] };
  /** Absent when there are none. Those of capabilities stay in their bundles. */
  readonly subagents?: readonly Profile[];
  readonly maxAgents?: number;
  /** The starts by `> task` since the profile was applied. */
  readonly taskStarts?: { used: number };
  readonly output?: Contract;
  readonly workflow?: tree.Workflow;
  /** The profile that was applied last. */
  readonly profileName?: string;
  /** `compaction` is present when it is left to the provider. Its threshold counts input tokens. */
  readonly history: { enabled: boolean; processor?: Value; condition?: Value; compaction?: { threshold?: number } };
}

export const INITIAL_CONFIGURATION: ConfigurationOf<never> = {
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
