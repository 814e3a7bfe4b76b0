/** The tools with which a model searches, reads, queries, reduces and releases artifacts. */
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import type { JsonObject, Tool, ToolStep } from '../agent/tool';
import type { JsonSchema } from '../request';
import { type Access, metadataOf, rangesOf } from './access';
import { Characters } from './characters';
import { CODE, CODE_DESCRIPTION, type OpenSandbox, runOverArtifacts } from './code';
import { badInput } from './errors';
import { derivedFinder, hiddenIn, hiddenInWhole } from './hiding';
import { type ArtifactPolicy, MOST_INLINE_BYTES } from './policy';
import { bestPassages } from './ranking';
import { jsonAt, matchesOf, pageOf } from './reading';
import { MEDIA_TYPES } from './session';

const MOST_LISTED = 100;
const CONTEXT_CHARS = 120;

const integer = (least: number, byDefault: number, most = 2 ** 31 - 1): z.ZodMiniDefault<z.ZodMiniInt> =>
  z._default(z.int().check(z.gte(least), z.lte(most)), byDefault);
const maybeText = z._default(z.nullable(z.string()), null);

const SEARCH = z.strictObject({ query: maybeText, limit: integer(1, 20) });
const READ = z.strictObject({
  ref_id: z.string(),
  max_chars: integer(-1, -1),
  offset: integer(0, 0),
  offset_from: z._default(z.enum(['start', 'end']), 'start'),
  path: maybeText,
  pattern: maybeText,
  max_matches: integer(1, 20),
});
const QUERY = z.strictObject({
  ref_id: z.string(),
  query: z.string().check(z.minLength(1), z.maxLength(2048)),
  max_chars: integer(-1, -1),
  top_k: integer(1, 3, 10),
});
const RELEASE = z.strictObject({ ref_id: z.string() });

export function artifactTools(policy: ArtifactPolicy, accessAt: (step: ToolStep) => Access, open: OpenSandbox): Tool[] {
  const tool = <Given>(
    name: string,
    description: string,
    schema: z.ZodMiniType<Given>,
    act: (access: Access, given: Given, step: ToolStep) => JsonObject | Promise<JsonObject | string>,
  ): Tool => ({
    name,
    description,
    parameters: parametersOf(schema),
    risk: 'read_only',
    origin: 'kedi',
    check: (text) => {
      const issues = schema.safeParse(JSON.parse(text), { error: english().localeError }).error?.issues;
      const problems = issues?.map(({ path, message }) => [...path.slice(0, 1), message].join(': '));
      return Promise.resolve(problems ? { problems } : { values: undefined });
    },
    run: async ({ data }, _python, _signal, step) => {
      const access = accessAt(step as ToolStep);
      access.expire();
      const result = await act(access, schema.parse(data), step as ToolStep);
      return typeof result === 'string' ? result : JSON.stringify(result);
    },
  });
  return [
    tool(
      'search_artifacts',
      'Lists the stored results whose metadata holds the query, newest first. Use it only when you lack a ref_id.',
      SEARCH,
      search,
    ),
    tool(
      'read_artifact',
      `Reads up to ${policy.read_max_chars} characters of a stored result: a page from its start or end, the part of its JSON at path (a JSON Pointer), or the places of the literal pattern, which takes no offset or path. Do not page through all of it.`,
      READ,
      read,
    ),
    ...(policy.query_artifacts
      ? [
          tool(
            'query_artifact',
            'Finds the passages of a stored result that fit some keywords best. No match does not prove that the answer is absent.',
            QUERY,
            query,
          ),
        ]
      : []),
    {
      ...tool('run_artifact_code', CODE_DESCRIPTION, CODE, (access, given, step) => runCode(access, given, open, step)),
      runsCode: true,
    },
    {
      ...tool('release_artifact', 'Frees a stored result, which cannot be read afterwards.', RELEASE, release),
      risk: 'mutating',
    },
  ];
}

function parametersOf(schema: z.ZodMiniType): JsonSchema {
  const { $schema, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
  return parameters as unknown as JsonSchema;
}

function search({ session }: Access, { query, limit }: z.infer<typeof SEARCH>): JsonObject {
  const listed = [...session.active]
    .reverse()
    .map((each) => ({ ...metadataOf(each), source: each.tool, status: each.state }));
  const wanted = (query ?? '').toLowerCase();
  const found = listed.filter((each) => Object.values(each).join('\n').toLowerCase().includes(wanted));
  return { artifacts: found.slice(0, Math.min(limit, MOST_LISTED)) };
}

async function read(access: Access, given: z.infer<typeof READ>): Promise<JsonObject> {
  const { session, policy, blank } = access;
  const { ref_id, max_chars, offset, offset_from, path, pattern, max_matches } = given;
  const chars = allowedChars(max_chars, policy);
  const artifact = session.find(ref_id);
  const whole = session.open(artifact);
  const facts = {
    ref_id,
    media_type: MEDIA_TYPES[artifact.form],
    requested_max_chars: max_chars,
    applied_max_chars: chars,
  };
  if (pattern !== null) {
    if (!pattern || offset > 0 || offset_from === 'end' || path !== null)
      throw badInput('pattern must not be empty, and takes no offset, offset_from or path');
    const bounds = { matches: Math.min(max_matches, MOST_LISTED), context: CONTEXT_CHARS, chars };
    const found = matchesOf(whole, pattern, bounds, blank);
    access.hide(whole, hiddenInWhole(artifact, whole), found.matches);
    access.note(artifact, 'read', { ranges: rangesOf(found.matches) });
    return { ...facts, pattern, ...found };
  }
  const part = path === null ? whole : new Characters(await jsonAt(whole.text, path));
  const page = pageOf(part, offset, offset_from === 'end', chars, blank);
  access.hide(part, path === null ? hiddenInWhole(artifact, whole) : hiddenIn(artifact, part.text, path), [page]);
  const returned_chars = page.end_offset - page.offset;
  access.note(artifact, 'read', path === null ? { ranges: rangesOf([page]) } : { path, chars: returned_chars });
  const { content, next } = page;
  const continuation = next && {
    tool: 'read_artifact',
    arguments: { ref_id, max_chars, offset: next, offset_from, path },
  };
  return {
    ...facts,
    content,
    path,
    offset,
    offset_from,
    returned_chars,
    next_offset: next,
    complete: next === null,
    continuation,
  };
}

async function query(access: Access, { ref_id, query, max_chars, top_k }: z.infer<typeof QUERY>): Promise<JsonObject> {
  const chars = allowedChars(max_chars, access.policy);
  const artifact = access.session.find(ref_id);
  const whole = access.session.open(artifact);
  const { matches, searched } = await bestPassages(whole, query, { passages: top_k, chars }, access.blank);
  access.hide(whole, hiddenInWhole(artifact, whole), matches);
  access.note(artifact, 'read', { ranges: rangesOf(matches) });
  return {
    ref_id,
    media_type: MEDIA_TYPES[artifact.form],
    retrieval: 'bm25',
    matches,
    requested_max_chars: max_chars,
    applied_max_chars: chars,
    returned_chars: matches.reduce((sum, { offset, end_offset }) => sum + end_offset - offset, 0),
    total_chars: whole.length,
    searched_passages: searched,
    exhaustive: false,
  };
}

/** A small result is sent as the code wrote it, since parsing would round its long integers. */
async function runCode(
  access: Access,
  given: z.infer<typeof CODE>,
  open: OpenSandbox,
  step: ToolStep,
): Promise<JsonObject | string> {
  for (const artifact of access.session.active) {
    if (artifact.payload && given.artifact_refs.includes(artifact.ref))
      step.finders.push(derivedFinder(artifact, artifact.payload.read()));
  }
  const { json, stdout, provenance } = await runOverArtifacts(access, given, open, step.printed);
  const bytes = Buffer.byteLength(json);
  if (bytes < access.policy.threshold && bytes <= MOST_INLINE_BYTES)
    return `{"result":${json},"stdout":${JSON.stringify(stdout)}}`;
  const type = json.startsWith('[') ? 'list' : json.startsWith('{') ? 'dict' : json.startsWith('"') ? 'str' : 'object';
  const content =
    type === 'str'
      ? ({ text: JSON.parse(json) as string, form: 'text' } as const)
      : ({ text: json, form: 'json' } as const);
  return { ...access.store({ ...content, type: `builtins.${type}`, tool: 'run_artifact_code', provenance }), stdout };
}

function release(access: Access, { ref_id }: z.infer<typeof RELEASE>): JsonObject {
  const artifact = access.session.find(ref_id);
  const already_released = artifact.state === 'released';
  if (artifact.state === 'active') access.end(artifact, 'released');
  return { ref_id, status: artifact.state, already_released };
}

function allowedChars(asked: number, { read_max_chars }: ArtifactPolicy): number {
  if (asked === 0) throw badInput('max_chars must be positive, or -1 for the most that is allowed');
  return Math.min(asked < 0 ? Infinity : asked, read_max_chars, MOST_INLINE_BYTES);
}
