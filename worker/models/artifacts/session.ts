/** The artifacts of a run, or of a Python program's call or session: their names, quotas and lifetimes. */
import { createHash } from 'node:crypto';
import type { Span } from '../../../base/credential-shapes';
import { KediError } from '../../errors';
import type { Finder } from '../agent/hidden-parts';
import { Characters } from './characters';
import { correctable } from './errors';
import type { ArtifactPolicy } from './policy';
import { inFile, inMemory, type Payload } from './stores';

export const MEDIA_TYPES = {
  text: 'text/plain; charset=utf-8',
  json: 'application/json',
  base64: 'application/octet-stream',
};

/** A tool's result, as it is offered for storing. */
export interface Content {
  text: string;
  form: keyof typeof MEDIA_TYPES;
  /** Python's name for its class, with the module. */
  type: string;
  tool: string;
  /** For a result of code: what it read, and a digest of the code. */
  provenance?: { parent_refs: string[]; code_hash: string; derivation_depth: number };
  /** Finds the hidden values of what it was made from. */
  inherited?: Finder;
}

export interface Artifact extends Omit<Content, 'text'> {
  /** Unique in the run, whereas `ref` is so only in its session. */
  readonly id: number;
  readonly ref: string;
  readonly bytes: number;
  readonly chars: number;
  readonly digest: string;
  readonly policy: ArtifactPolicy;
  readonly createdMs: number;
  usedMs: number;
  state: 'active' | 'released' | 'expired';
  /** While it is active. */
  payload?: Payload;
  /** What the debugger must not show of it, once it has been read. */
  hidden?: Span[];
}

let lastId = 0;

export class ArtifactSession {
  private readonly all = new Map<string, Artifact>();
  /** Oldest first. */
  readonly active = new Set<Artifact>();
  /** By kind of name: below it, every number is taken. */
  private readonly firstFree = { tool_call_result: 1, artifact_code_result: 1 };

  constructor(private readonly now: () => number) {}

  /** The same content from the same tool keeps its name. A new one gets `wanted`, if that is free. */
  admit({ text, ...content }: Content, policy: ArtifactPolicy, wanted?: string): Artifact {
    const digest = createHash('sha256')
      .update(`${content.tool} ${content.form} ${policy.store} `)
      .update(text)
      .digest('hex');
    const same = content.provenance ? undefined : [...this.active].find((each) => each.digest === digest);
    if (same) return same;
    const bytes = Buffer.byteLength(text, content.form === 'base64' ? 'base64' : 'utf8');
    this.requireRoom(content.tool, bytes, policy);
    const kind = content.provenance ? 'artifact_code_result' : 'tool_call_result';
    while (this.all.has(`${kind}_${this.firstFree[kind]}`)) this.firstFree[kind]++;
    const ref = wanted !== undefined && !this.all.has(wanted) ? wanted : `${kind}_${this.firstFree[kind]}`;
    const id = ++lastId;
    const payload = policy.store === 'file' ? inFile(text, policy.path, policy.ttl) : inMemory(text);
    const times = { createdMs: this.now(), usedMs: this.now() };
    const chars = new Characters(text).length;
    const artifact: Artifact = {
      ...content,
      ...times,
      id,
      ref,
      bytes,
      chars,
      digest,
      policy,
      state: 'active',
      payload,
    };
    this.all.set(ref, artifact);
    this.active.add(artifact);
    return artifact;
  }

  find(ref: string): Artifact {
    const artifact = this.all.get(ref);
    if (artifact) return artifact;
    throw correctable(
      'ArtifactNotFoundError',
      `there is no artifact ${JSON.stringify(ref)}; search_artifacts lists them`,
    );
  }

  /** Counts as a use. The text stays good whatever becomes of the artifact. */
  open(artifact: Artifact): Characters {
    const { ref, state, payload } = artifact;
    if (state === 'released') throw correctable('ArtifactReleasedError', `the artifact ${ref} was released`);
    if (!payload) throw correctable('ArtifactExpiredError', `the artifact ${ref} has expired`);
    artifact.usedMs = this.now();
    return new Characters(payload.read());
  }

  /** Those whose time is up. */
  due(): Artifact[] {
    const now = this.now();
    return [...this.active].filter(
      ({ createdMs, usedMs, policy: { ttl, idle_ttl } }) =>
        now >= Math.min(createdMs + ttl * 1000, usedMs + (idle_ttl ?? Infinity) * 1000),
    );
  }

  /** Frees its text and its share of the quota. Its name stays taken. */
  end(artifact: Artifact, state: 'released' | 'expired'): void {
    artifact.payload?.remove();
    Object.assign(artifact, { state, payload: undefined, hidden: undefined, inherited: undefined });
    this.active.delete(artifact);
  }

  private requireRoom(tool: string, bytes: number, { max_artifacts, session_quota }: ArtifactPolicy): void {
    const used = [...this.active].reduce((sum, each) => sum + each.bytes, 0);
    const problem =
      (this.active.size >= max_artifacts && `max_artifacts is ${max_artifacts}, and that many are active`) ||
      (used + bytes > session_quota && `session_quota is ${session_quota} bytes, of which ${used} are in use`);
    if (!problem) return;
    throw new KediError(
      'ArtifactQuotaExceededError',
      `the result of ${tool} (${bytes} bytes) cannot be stored: ${problem}; raise it in > artifacts:`,
    );
  }
}
