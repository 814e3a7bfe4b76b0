/** A run's artifacts, gathered from the records of its tool calls. So an opened trace has them too. */
import type { ArtifactEvent } from '../../../worker/protocol/artifact-events';
import { artifactEventText, type ListedArtifact } from '../../../worker/protocol/artifacts';
import type { ToolCallRecord } from '../../../worker/protocol/calls';
import { redactedTool } from '../../../worker/protocol/shown-text';
import { getOrCreate } from '../../../base/maps';
import type { CallList } from '../../run/call-log';

interface Use {
  call: number;
  tool: ToolCallRecord;
  event: ArtifactEvent;
}

/** Oldest first. Known secrets are still to be masked. One whose call has lost its texts is left out. */
export function listArtifacts({ calls }: CallList, wantsUses: (id: number) => boolean): ListedArtifact[] {
  const byId = new Map<number, Use[]>();
  for (const call of calls) {
    for (const tool of call?.tools ?? [])
      for (const event of tool.artifacts ?? [])
        getOrCreate(byId, event.id, () => []).push({ call: call?.id ?? 0, tool, event });
  }
  const listed = [...byId].flatMap(([id, uses]): ListedArtifact[] => {
    uses.sort((one, other) => one.tool.startedMs - other.tool.startedMs);
    const first = uses.find(({ event }) => event.action === 'stored');
    if (!first) return [];
    const { ref, type, store, bytes = 0, chars = 0 } = first.event;
    const actions = uses.map(({ event }) => event.action);
    const state = actions.find((action) => action === 'released' || action === 'expired') ?? 'active';
    const seenChars = Math.min(chars, charsSeen(uses.map(({ event }) => event)));
    const source = { call: first.call, tool: first.tool.name };
    return [
      {
        id,
        ref,
        ...source,
        type,
        store,
        bytes,
        chars,
        state,
        seenChars,
        uses: wantsUses(id) ? uses.map(shown) : undefined,
      },
    ];
  });
  return listed.sort((one, other) => one.id - other.id);
}

function shown({ call, tool, event }: Use): NonNullable<ListedArtifact['uses']>[number] {
  const { arguments: given, result = '', error } = redactedTool(tool);
  const sent = event.action === 'expired' ? undefined : (error ?? result);
  return { call, tool: tool.name, arguments: given, what: artifactEventText(event), sent };
}

function charsSeen(events: ArtifactEvent[]): number {
  let [seen, reached] = [0, 0];
  for (const [start, end] of events.flatMap(({ ranges = [] }) => ranges).sort(([one], [other]) => one - other)) {
    seen += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return events.reduce((sum, { path, chars = 0 }) => sum + (path === undefined ? 0 : chars), seen);
}
