/** A model's code over artifacts. It runs in the sandbox, and reaches only those that it has listed. */
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { getOrCreate } from '../../../base/maps';
import { asKediError, type KediError } from '../../errors';
import type { Sandbox, SandboxFunction, SandboxOptions } from '../../python/sandbox';
import { type Access, metadataOf } from './access';
import type { Characters } from './characters';
import { badInput, correctable } from './errors';
import { matchesOf, pageOf } from './reading';
import type { Artifact, Content } from './session';

/** Kedi's manual fixes these. */
const SANDBOX: SandboxOptions = {
  seconds: 5,
  printBytes: 16_000,
  limits: { max_memory: 64e6, max_recursion_depth: 100 },
};
const MOST = {
  calls: 256,
  readChars: 64_000,
  readBytes: 32e6,
  wholeBytes: 256_000,
  resultBytes: 8e6,
  depth: 64,
  nodes: 100_000,
};

export const CODE = z.strictObject({ code: z.string(), artifact_refs: z.array(z.string()).check(z.maxLength(32)) });

export const CODE_DESCRIPTION = `Runs restricted Python over the stored results in artifact_refs, and gives its last expression. Use it to filter, aggregate, rank or join. It has the json and re modules, no files, network, tools, eval or exec, and these functions, which take no await:
- get_artifact(ref_id): the value itself, if it has up to ${MOST.wholeBytes} bytes
- iter_artifact(ref_id, chunk_chars=4000): all of its text, as pieces that may end anywhere
- read_artifact(ref_id, offset=0, offset_from="start", max_chars=-1): a dict with content, next_offset and complete
- find_artifact(ref_id, pattern, max_matches=20, context_chars=120): a dict with matches, each with content and offset
- artifact_metadata(ref_id)`;

const atLeast = (least: number, byDefault: number): z.ZodMiniDefault<z.ZodMiniInt> =>
  z._default(z.int().check(z.gte(least)), byDefault);
const overBudget = (what: string): KediError => correctable('ArtifactCodeBudgetError', what);

export type OpenSandbox = (options: SandboxOptions) => Sandbox;

/** Gives the result as JSON, with what it was made from. */
export async function runOverArtifacts(
  access: Access,
  { code, artifact_refs }: z.infer<typeof CODE>,
  open: OpenSandbox,
  printed?: (output: string) => void,
): Promise<{ json: string; stdout: string; provenance: Content['provenance'] }> {
  const reader = new Reader(
    access,
    artifact_refs.map((ref) => access.session.find(ref)),
  );
  const sandbox = open(SANDBOX);
  try {
    await sandbox.start().catch(unavailable);
    const ending = await sandbox.run({ code, functions: reader.functions(), areSync: true, printed });
    if ('error' in ending)
      throw correctable('ArtifactCodeError', ending.line ? `line ${ending.line}: ${ending.error}` : ending.error);
    requireBounded(ending.result);
    const parents = [...reader.opened.keys()];
    const derivation_depth = 1 + Math.max(0, ...parents.map(({ provenance }) => provenance?.derivation_depth ?? 0));
    const code_hash = createHash('sha256').update(code).digest('hex');
    return {
      json: ending.result,
      stdout: ending.output,
      provenance: { parent_refs: parents.map(({ ref }) => ref), code_hash, derivation_depth },
    };
  } finally {
    sandbox.close();
    for (const [artifact, { chars }] of reader.opened) access.note(artifact, 'reduced', { chars });
  }
}

/** The program never asked for this tool, so the lack of Monty must not end it. The words name no path, so that they replay. */
function unavailable(error: unknown): never {
  if (asKediError(error).type !== 'ModuleNotInstalledError') throw error;
  throw correctable(
    'ArtifactCodeError',
    "no code can run, as the program's Python lacks pydantic-monty 1.2 or newer; use read_artifact instead",
  );
}

class Reader {
  /** With how many characters were read. An artifact that ends meanwhile stays readable. */
  readonly opened = new Map<Artifact, { whole: Characters; chars: number }>();
  private calls = 0;
  private bytes = 0;

  constructor(
    private readonly access: Access,
    private readonly allowed: Artifact[],
  ) {}

  functions(): Record<string, SandboxFunction> {
    const { blank, policy } = this.access;
    const mostChars = Math.min(policy.read_max_chars, MOST.readChars);
    const ref_id = z.string();
    const offset_from = z._default(z.enum(['start', 'end']), 'start');
    return {
      artifact_metadata: this.function({ ref_id }, (artifact) => JSON.stringify(metadataOf(artifact))),
      get_artifact: this.function({ ref_id }, (artifact, whole) => {
        if (artifact.bytes > MOST.wholeBytes)
          throw overBudget(`${artifact.ref} is over ${MOST.wholeBytes} bytes; use iter_artifact`);
        this.count(artifact, whole.text, whole.length);
        return artifact.form === 'json' ? whole.text : JSON.stringify(whole.text);
      }),
      iter_artifact: this.function({ ref_id, chunk_chars: atLeast(1, 4000) }, (artifact, whole, { chunk_chars }) => {
        this.count(artifact, whole.text, whole.length);
        const size = Math.min(chunk_chars, mostChars);
        const count = Math.ceil(whole.length / size);
        if (count > MOST.nodes) throw overBudget(`that would be over ${MOST.nodes} pieces; raise chunk_chars`);
        return JSON.stringify(Array.from({ length: count }, (_, at) => whole.slice(at * size, (at + 1) * size)));
      }),
      read_artifact: this.function(
        { ref_id, offset: atLeast(0, 0), offset_from, max_chars: atLeast(-1, -1) },
        (artifact, whole, given) => {
          const chars = given.max_chars > 0 ? Math.min(given.max_chars, mostChars) : mostChars;
          const { next, ...page } = pageOf(whole, given.offset, given.offset_from === 'end', chars, blank);
          this.count(artifact, page.content, page.end_offset - page.offset);
          return JSON.stringify({ ...page, next_offset: next, complete: next === null });
        },
      ),
      find_artifact: this.function(
        {
          ref_id,
          pattern: z.string().check(z.minLength(1)),
          max_matches: atLeast(1, 20),
          context_chars: atLeast(0, 120),
        },
        (artifact, whole, { pattern, max_matches, context_chars }) => {
          const bounds = { matches: Math.min(max_matches, 100), context: context_chars, chars: MOST.readChars };
          const found = matchesOf(whole, pattern, bounds, blank);
          for (const { content, offset, end_offset } of found.matches)
            this.count(artifact, content, end_offset - offset);
          return JSON.stringify(found);
        },
      ),
    };
  }

  /** `shape` has the parameters in their order. What `body` throws ends the code, which cannot catch it. */
  private function<Shape extends { ref_id: z.ZodMiniString }>(
    shape: Shape,
    body: (artifact: Artifact, whole: Characters, given: z.infer<z.ZodMiniObject<Shape>>) => string,
  ): SandboxFunction {
    const names = Object.keys(shape);
    const schema = z.strictObject(shape);
    const call = (named: string, positional: string): { json: string } => {
      if (++this.calls > MOST.calls) throw overBudget(`the code may read up to ${MOST.calls} times`);
      const inOrder = (JSON.parse(positional) as unknown[]).map((value, at) => [names[at] ?? at, value]);
      const { data } = schema.safeParse({ ...Object.fromEntries(inOrder), ...JSON.parse(named) });
      if (!data) throw badInput(`a function that takes ${names.join(', ')} was called with wrong arguments`);
      const { ref_id } = data as { ref_id: string };
      const artifact = this.allowed.find(({ ref }) => ref === ref_id);
      if (!artifact) throw correctable('ArtifactCodeAccessError', `${JSON.stringify(ref_id)} is not in artifact_refs`);
      const read = getOrCreate(this.opened, artifact, () => ({ whole: this.access.session.open(artifact), chars: 0 }));
      return { json: body(artifact, read.whole, data) };
    };
    return (named, positional) => new Promise((resolve) => resolve(call(named, positional)));
  }

  private count(artifact: Artifact, text: string, chars: number): void {
    if ((this.bytes += Buffer.byteLength(text)) > MOST.readBytes)
      throw overBudget(`the code may read up to ${MOST.readBytes} bytes`);
    (this.opened.get(artifact) as { chars: number }).chars += chars;
  }
}

function requireBounded(json: string): void {
  if (Buffer.byteLength(json) > MOST.resultBytes) throw overBudget(`the result is over ${MOST.resultBytes} bytes`);
  let nodes = 0;
  for (let depth = 0, level: unknown[] = [JSON.parse(json)]; level.length > 0; depth++) {
    if (depth > MOST.depth || (nodes += level.length) > MOST.nodes)
      throw overBudget(`the result may have up to ${MOST.nodes} values, nested up to ${MOST.depth} deep`);
    level = level.flatMap((node): unknown[] => (typeof node === 'object' && node ? Object.values(node) : []));
  }
}
