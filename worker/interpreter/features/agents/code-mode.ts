/** Code mode for one model call. */
import type { Tool } from '../../../models/agent/tool';
import type { CodeMode, CodeModeHost } from '../../../models/code-mode/code-mode';
import type { CodeModeSettings } from '../../../models/code-mode/settings';
import type { JsonSchema } from '../../../models/request';
import type { Lanes } from '../../core/lanes/lanes';
import type { Lane } from '../../state';
import { sandboxOn } from './sandbox';
import type { ProgramTool } from './tools';

/** Fails, before anything is sent, if Monty is missing or a tool cannot be preloaded. */
export async function codeModeOn(
  lanes: Lanes,
  lane: Lane,
  settings: CodeModeSettings,
  host: Pick<CodeModeHost, 'tools' | 'spend' | 'asksForReasons'>,
): Promise<CodeMode> {
  const { openCodeMode } = await import('../../../models/code-mode/code-mode');
  const sandbox = sandboxOn(lanes, lane, {
    seconds: Math.min(settings.max_feed_seconds, settings.request_timeout),
    printBytes: settings.max_print_bytes,
    limits: { max_memory: settings.max_memory_bytes },
  });
  return openCodeMode(settings, { ...host, sandbox, resultSchema: (tool) => resultSchema(lane, tool) });
}

async function resultSchema(lane: Lane, tool: Tool): Promise<JsonSchema | undefined> {
  const described = (await (tool as ProgramTool).resultType?.(lane)) ?? tool.signature;
  const json = described && (await lane.python('resultSchema', described));
  return json ? (JSON.parse(json) as JsonSchema) : undefined;
}
