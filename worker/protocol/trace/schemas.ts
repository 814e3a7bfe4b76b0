/** The shapes of a trace's entries. Each must name every field of its type, since the reader drops all others. */
import * as z from 'zod/mini';
import { ARTIFACT_ACTIONS, type ArtifactEvent } from '../artifact-events';
import type { AttemptRecord, CallChange, Route, TokenUsage, ToolCallRecord } from '../calls';
import type { Entry, StoredCall } from '../history/entries';
import type { CallMedia } from '../media';

type Fields<Type> = { [Name in keyof Type]-?: z.ZodMiniType<Type[Name]> };

const shape = <Type>(fields: Fields<Type>): z.ZodMiniType<Type> =>
  z.object(fields as z.core.$ZodLooseShape) as unknown as z.ZodMiniType<Type>;

const text = z.string();
const count = z.int().check(z.gte(0));
const time = z.number().check(z.gte(0), z.lte(2 ** 45));
const maybeText = z.optional(text);
const maybeTime = z.optional(time);
const maybeFlag = z.optional(z.boolean());
const maybeTrue = z.optional(z.literal(true));
const maybeInteger = z.optional(z.int());
const tokens = z.optional(z.number());
const anyData = z.optional(z.unknown());

const attempt = shape<AttemptRecord>({
  model: text,
  source: z.enum(['live', 'replayed']),
  startedMs: time,
  durationMs: time,
  route: z.optional(shape<Route>({ url: text, proxy: maybeText, hasTlsFailed: maybeFlag, hasTimedOut: maybeFlag })),
  status: maybeInteger,
  compaction: maybeText,
  reasoning: maybeText,
  answer: maybeText,
  cut: maybeTrue,
  errors: z.optional(z.array(text)),
  cost: z.optional(z.number().check(z.gte(0))),
  usage: z.optional(
    shape<TokenUsage>({
      input_tokens: tokens,
      cache_read_tokens: tokens,
      cache_write_tokens: tokens,
      output_tokens: tokens,
      reasoning_tokens: tokens,
      input_audio_tokens: tokens,
      output_audio_tokens: tokens,
      output_image_tokens: tokens,
    }),
  ),
});

const artifactEvent = shape<ArtifactEvent>({
  id: count,
  ref: text,
  action: z.enum(ARTIFACT_ACTIONS),
  ranges: z.optional(z.array(z.tuple([count, count]))),
  path: maybeText,
  chars: z.optional(count),
  type: maybeText,
  bytes: z.optional(count),
  store: maybeText,
});

const toolCall = shape<ToolCallRecord>({
  id: text,
  name: text,
  arguments: anyData,
  parent: maybeText,
  snippet: z.optional(z.object({ code: text, output: text })),
  edits: z.optional(z.array(shape({ by: z.enum(['hook', 'approval']), arguments: anyData }))),
  approval: z.optional(z.object({ decision: z.enum(['allowed', 'denied', 'not needed']), reason: text })),
  source: z.optional(z.literal('replayed')),
  result: maybeText,
  error: maybeText,
  raised: maybeTrue,
  artifacts: z.optional(z.array(artifactEvent)),
  startedMs: time,
  durationMs: maybeTime,
});

const media = shape<CallMedia>({
  role: z.enum(['prompt', 'answer']),
  name: text,
  type: text,
  size: z.optional(count),
  base64: maybeText,
  missing: maybeText,
});

const call = shape<StoredCall>({
  id: count,
  kind: z.enum(['template', 'raw', 'claim', 'subagent']),
  path: text,
  line: count,
  address: text,
  moment: maybeInteger,
  ended: maybeInteger,
  captures: z.array(text),
  state: z.enum(['queued', 'running', 'done', 'failed', 'unfinished']),
  model: text,
  lane: maybeText,
  startedMs: maybeTime,
  sentMs: maybeTime,
  system: maybeText,
  prompt: maybeText,
  substitutions: z.optional(z.array(z.tuple([count, count]))),
  media: z.optional(z.array(media)),
  schema: maybeText,
  request: z.optional(z.object({ options: text, omits: z.array(text) })),
  attempts: z.array(attempt),
  tools: z.array(toolCall),
  answer: maybeText,
  cut: maybeTrue,
  error: maybeText,
  changes: z.optional(
    z.array(shape<CallChange>({ what: text, at: maybeText, original: maybeText, isKept: z.optional(z.literal(true)) })),
  ),
  dropped: maybeText,
});

type EntryOf<Kind> = Extract<Entry, { kind: Kind }>;

const entry = <Kind extends Entry['kind']>(
  kind: Kind,
  fields: Fields<Omit<EntryOf<Kind>, 'kind'>>,
): z.ZodMiniType<EntryOf<Kind>> => shape({ ...fields, kind: z.literal(kind) } as unknown as Fields<EntryOf<Kind>>);

export const ENTRY_SCHEMAS: { [Kind in Entry['kind']]: z.ZodMiniType<EntryOf<Kind>> } = {
  run: entry('run', {
    id: text.check(z.regex(/^[\da-f]{32}$/)),
    program: text,
    cwd: text,
    startedAt: time,
    debugger: text,
    platform: text,
    suites: maybeText,
  }),
  source: entry('source', { path: text, text, isPython: maybeFlag, isLibrary: maybeFlag }),
  lane: entry('lane', { lane: count, name: text }),
  loss: entry('loss', { what: text }),
  end: entry('end', {
    how: z.enum(['finished', 'stopped', 'saved']),
    exitCode: maybeInteger,
    moment: maybeInteger,
    durationMs: time,
    failure: maybeText,
  }),
  call: entry('call', { call }),
  output: entry('output', {
    category: z.enum(['stdout', 'stderr', 'console']),
    text,
    moment: maybeInteger,
    path: maybeText,
    line: z.optional(count),
    atMs: time,
  }),
  error: entry('error', {
    moment: z.int(),
    lane: count,
    type: text,
    message: text,
    traceback: text,
    call: maybeInteger,
  }),
  recorded: entry('recorded', { item: z.record(text, z.unknown()) }),
};
