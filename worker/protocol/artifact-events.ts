/** What a tool call did with an artifact, as its record holds it. */
export const ARTIFACT_ACTIONS = ['stored', 'read', 'reduced', 'released', 'expired'] as const;

export interface ArtifactEvent {
  /** Unique in a run. Each session of a Python program counts its `ref`s anew. */
  id: number;
  ref: string;
  /** `reduced`: the model's code read it, and the model was sent only what that code gave. */
  action: (typeof ARTIFACT_ACTIONS)[number];
  /** The characters of it that the model was sent. */
  ranges?: [start: number, end: number][];
  /** A read by JSON Pointer has no ranges. */
  path?: string;
  /** How many characters were stored, or read at `path`, or read by code. */
  chars?: number;
  /** These three when it is stored. */
  type?: string;
  bytes?: number;
  store?: string;
}
