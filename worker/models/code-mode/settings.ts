/** The fields of `> codemode:`. */

export const CODE_MODE_LIMITS = {
  default_search_limit: 10,
  max_search_limit: 50,
  max_hydrated_tools: 64,
  max_discovery_result_bytes: 256_000,
  max_code_chars: 20_000,
  max_nested_calls: 64,
  /** Any value holds, since a call's tools run one at a time. */
  max_concurrent_calls: 8,
  max_tool_result_bytes: 256_000,
  max_total_tool_result_bytes: 1_000_000,
  max_print_bytes: 256_000,
  max_memory_bytes: 256 * 1024 * 1024,
  /** These two are in seconds. Both time a snippet's own work, so the lower one holds. */
  max_feed_seconds: 60,
  request_timeout: 60,
};

export type CodeModeSettings = typeof CODE_MODE_LIMITS & { preload_tools: string[] };
