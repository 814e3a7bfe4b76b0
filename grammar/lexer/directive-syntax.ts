import type { TokenType } from 'chevrotain';
import * as T from './tokens';

/** How the lines of a block are read. `verbatim` fields and items may hold backticks. */
export type BlockMode =
  | 'statements'
  | 'workflow'
  | 'text'
  | 'instructions'
  | 'fields'
  | 'verbatimFields'
  | 'items'
  | 'verbatimItems'
  | 'ignored';

/** How the rest of a directive's line is read. The last three are raw values that differ in where they end. */
export type Tail = 'code' | 'text' | 'instructions' | 'condition' | 'raw' | 'rawToColon' | 'rawWithHash';

export interface DirectiveSyntax {
  token: TokenType;
  tail: Tail;
  /** An example, for hints. */
  example: string;
  block?: BlockMode;
  /** The block takes the place of a value, so it opens only when the line ends in a colon. */
  optional?: boolean;
}

const plain = (block: BlockMode): DirectiveSyntax => ({ token: T.PlainDirective, tail: 'code', example: '', block });
const named = (example: string, block: BlockMode = 'statements'): DirectiveSyntax => ({
  token: T.NamedDirective,
  tail: 'code',
  example,
  block,
});
const setting = (example: string, tail: Tail = 'raw', block?: BlockMode): DirectiveSyntax => ({
  token: T.SettingDirective,
  tail,
  example,
  block,
  optional: true,
});
const conditional: DirectiveSyntax = {
  token: T.TextDirective,
  tail: 'condition',
  example: '`condition`:',
  block: 'statements',
};
const toggle = setting('enabled', 'raw', 'fields');

export const directives = new Map<string, DirectiveSyntax>(
  Object.entries({
    show: { token: T.TextDirective, tail: 'text', example: 'text' },
    if: conditional,
    else: plain('statements'),
    loop: conditional,
    map: plain('statements'),
    import: { token: T.Import, tail: 'code', example: 'folder/module', block: 'items', optional: true },
    export: setting('*', 'raw', 'items'),
    package: named('name:', 'verbatimFields'),

    model: setting('provider:name', 'rawWithHash'),
    effort: setting('low', 'rawWithHash'),
    approval: setting('allow', 'rawWithHash'),
    adapter: setting('pydantic', 'rawToColon'),
    agent: setting('name', 'rawToColon', 'fields'),
    settings: plain('fields'),
    mcp: plain('fields'),
    artifacts: plain('fields'),
    budget: plain('fields'),
    history: toggle,
    skills: toggle,
    hooks: toggle,
    codemode: toggle,
    requires: setting('name', 'raw', 'items'),
    use: setting('name', 'raw', 'items'),
    fallback: setting('provider:name', 'raw', 'items'),
    instructions: {
      token: T.TextDirective,
      tail: 'instructions',
      example: 'text',
      block: 'instructions',
      optional: true,
    },

    tool: plain('verbatimFields'),
    auto: plain('text'),
    optimize: named('name:'),
    evolve: named('name:'),

    profile: named('name:'),
    capability: named('name:'),
    output: { token: T.Output, tail: 'code', example: 'Type' },
    subagent: setting('profile'),
    workflow: setting('dynamic', 'raw', 'workflow'),
    max_agents: setting('4'),
    defer: setting('true'),

    task: { token: T.Task, tail: 'code', example: 'profile:', block: 'statements' },
    await: { token: T.Await, tail: 'code', example: 'handle' },
    send: named('handle:'),
    interrupt: named('handle:'),
    task_group: plain('statements'),
    process: plain('statements'),

    case: named('name:'),
    data: named('name:'),
    test_data: named('name:'),
    metric: { token: T.Metric, tail: 'code', example: 'name(dataset):', block: 'statements' },
  } satisfies Record<string, DirectiveSyntax>),
);

/** In the block of `> workflow:`. Elsewhere its two words are likelier slips for `model` and `tool`. */
export const workflowDirectives = new Map([
  ['mode', setting('delegate')],
  ['tools', setting('all', 'raw', 'items')],
  ...directives,
]);

/** `> loop [item]:`, which shares its word with the conditional loop. */
export const binderLoop: DirectiveSyntax = { token: T.For, tail: 'code', example: '`items`:', block: 'statements' };

/** The fields that head a list of words. */
export const listFields = new Map([
  ['preload_tools', 'codemode'],
  ['retry_on', 'tool'],
  ['python_dependencies', 'package'],
  ['kedi_dependencies', 'package'],
]);

export function usageOf(word: string, { token, example, block, optional }: DirectiveSyntax): string {
  const binder = token === T.For ? ' [item]' : token === T.Task ? ' [handle]' : '';
  const header = `'${`> ${word}${binder}: ${example}`.trimEnd()}'`;
  if (!block) return `Write ${header}.`;
  if (!optional) return `Write ${header}, with its block indented on the lines below.`;
  const listHeader = token === T.Import ? `> ${word}: ${example}:` : `> ${word}:`;
  return `Write ${header}, or '${listHeader}' with an indented block on the lines below.`;
}
