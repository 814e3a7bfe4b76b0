/** Which results of tools are stored, and under what bounds. The names are those of `> artifacts:`. */
export interface ArtifactPolicy {
  enabled: boolean;
  query_artifacts: boolean;
  exclude_tools: readonly string[];
  store: 'memory' | 'file';
  path: string;
  /** Sizes are bytes, and durations seconds. */
  threshold: number;
  session_quota: number;
  ttl: number;
  idle_ttl: number | null;
  preview_chars: number;
  read_max_chars: number;
  max_artifacts: number;
}

export const DEFAULT_POLICY: ArtifactPolicy = {
  enabled: true,
  query_artifacts: false,
  exclude_tools: [],
  store: 'memory',
  path: '.kedi/artifacts',
  threshold: 100_000,
  session_quota: 256_000_000,
  ttl: 3600,
  idle_ttl: null,
  preview_chars: 1200,
  read_max_chars: 4000,
  max_artifacts: 128,
};

/** No policy lets a tool put more than this into the conversation. */
export const MOST_INLINE_BYTES = 100_000;
