/** The list that `kediArtifacts` gives, and the words that all front ends have for artifacts. */
import type { ArtifactEvent } from './artifact-events';
import { counted } from './calls';

export interface ListedArtifact extends Pick<ArtifactEvent, 'id' | 'ref' | 'type' | 'store'> {
  /** The model call and the tool that stored it first. */
  call: number;
  tool: string;
  bytes: number;
  chars: number;
  /** As a tool call last found it. */
  state: 'active' | 'released' | 'expired';
  /** How many of its characters a model was sent. One that was sent twice counts once, unless by JSON Pointer. */
  seenChars: number;
  /** Only with an `id`: each tool call that concerns it, in order, and what the model was sent for that call. */
  uses?: { call: number; tool: string; arguments: unknown; what: string; sent?: string }[];
}

export interface ArtifactsBody {
  artifacts: ListedArtifact[];
}

const SHOWN_RANGES = 5;

export function artifactEventText({ ref, action, ranges = [], path, chars = 0, bytes = 0 }: ArtifactEvent): string {
  const spans = ranges.slice(0, SHOWN_RANGES).map(([start, end]) => `${start}-${end}`);
  const part = ranges.length === 0 ? 'nothing' : `characters ${spans.join(', ')}${ranges[SHOWN_RANGES] ? ', ...' : ''}`;
  if (action === 'stored') return `stored as ${ref} (${counted(bytes, 'byte')}); the model saw ${part} of ${chars}`;
  if (action === 'reduced')
    return `its code read ${counted(chars, 'character')} of ${ref}; the model saw only the result`;
  if (action !== 'read') return `${ref} ${action === 'released' ? 'was released' : 'had expired'}`;
  return `the model saw ${path === undefined ? part : `${counted(chars, 'character')} at ${path || 'the root'}`} of ${ref}`;
}

export function artifactText({
  call,
  tool,
  type,
  bytes,
  chars,
  store,
  state,
  seenChars,
}: Omit<ListedArtifact, 'ref'>): string {
  const facts = [`from ${tool} in call ${call}`, type, counted(bytes, 'byte'), `${store} store`, state];
  return `${facts.join(', ')}; the model saw ${seenChars} of ${counted(chars, 'character')}`;
}
