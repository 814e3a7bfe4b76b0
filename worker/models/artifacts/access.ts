/** One tool call's dealings with a session. Each is noted in the call's record, for the debugger. */
import type { Span } from '../../../base/credential-shapes';
import type { ArtifactEvent } from '../../protocol/artifact-events';
import type { JsonObject, ToolStep } from '../agent/tool';
import { Characters } from './characters';
import { excerptFinder, hiddenIn } from './hiding';
import type { ArtifactPolicy } from './policy';
import { type Blank, type Excerpt, excerpt, MARGIN } from './reading';
import { type Artifact, type ArtifactSession, type Content, MEDIA_TYPES } from './session';

const USAGE_HINT =
  'The tool has run, and its whole result is stored: do not call it again. The preview may be incomplete, so guess nothing from it. Use read_artifact for a range, a JSON path or a literal; run_artifact_code to filter, join or aggregate; and release_artifact once you have all that you need.';

/** What a recording keeps of an artifact besides its text. */
type Label = Pick<Artifact, 'ref' | 'form' | 'type'>;

export class Access {
  constructor(
    readonly session: ArtifactSession,
    readonly policy: ArtifactPolicy,
    readonly blank: Blank,
    private readonly step: ToolStep,
  ) {}

  /** A replay takes no time, so in one the artifacts expire that had expired when it was recorded. */
  expire(): void {
    const { session, step } = this;
    const recorded = step.recall('expired')?.split(' ');
    const due = recorded ? [...session.active].filter(({ ref }) => recorded.includes(ref)) : session.due();
    if (due.length > 0) step.remember('expired', due.map(({ ref }) => ref).join(' '));
    for (const artifact of due) this.end(artifact, 'expired');
  }

  end(artifact: Artifact, state: 'released' | 'expired'): void {
    this.session.end(artifact, state);
    this.note(artifact, state);
  }

  /** Gives the reference that the model is sent. It has no time of day, with which no request would match a recording. */
  store(content: Content, isReplayed = false): JsonObject {
    const { policy } = this;
    // Concurrent calls may store in another order when they are replayed, so a recorded name is used again.
    const { ref: wanted, ...recorded } = JSON.parse(this.step.recall('artifact') || '{}') as Partial<Label>;
    const finders = [...this.step.finders];
    const inherited = (text: string): Span[] => finders.flatMap((find) => find(text));
    const artifact = this.session.admit({ ...content, ...(isReplayed && recorded), inherited }, policy, wanted);
    const { ref, form, type, bytes, chars, provenance } = artifact;
    this.step.remember('artifact', JSON.stringify({ ref, form, type } satisfies Label));
    const start = new Characters(content.text);
    const preview = excerpt(start, 0, policy.preview_chars, this.blank);
    this.hide(start, hiddenIn(artifact, content.text.slice(0, preview.content.length + MARGIN)), [preview]);
    this.note(artifact, 'stored', { type, bytes, chars, store: policy.store, ranges: rangesOf([preview]) });
    return {
      ...metadataOf(artifact),
      preview: preview.content,
      ttl_seconds: artifact.policy.ttl,
      sensitive: false,
      ...(provenance && { provenance }),
      usage_hint: USAGE_HINT,
    };
  }

  /** Keeps out of the call's record what is `hidden` in these parts of `whole`. */
  hide(whole: Characters, hidden: Span[], parts: Excerpt[]): void {
    this.step.finders.push(excerptFinder(whole, hidden, parts, this.blank));
  }

  note({ id, ref }: Artifact, action: ArtifactEvent['action'], facts?: Partial<ArtifactEvent>): void {
    (this.step.record.artifacts ??= []).push({ id, ref, action, ...facts });
  }
}

export function metadataOf({ ref, type, form, tool, bytes, chars }: Artifact): JsonObject {
  const what = {
    text: `${chars} characters of text`,
    json: `${chars} characters of JSON`,
    base64: `${bytes} bytes, read as Base64,`,
  };
  return {
    ref_id: ref,
    logical_type: type,
    media_type: MEDIA_TYPES[form],
    summary: `${what[form]} from ${tool}`,
    size_bytes: bytes,
    char_count: form === 'base64' ? null : chars,
  };
}

export const rangesOf = (parts: Excerpt[]): [number, number][] => parts.map((part) => [part.offset, part.end_offset]);
