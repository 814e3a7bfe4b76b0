/** The links behind a value as texts, for the terminal and the MCP tool. */
import type { Link } from '../../worker/protocol/provenance';

/** Such as `from #2, #5, more`. `labelOf` names a link that is on show. */
export function causesOf({ from, hasMore }: Link, labelOf: (id: number) => string | undefined): string {
  const labels = from.flatMap((id) => labelOf(id) ?? []);
  const shown = labels.length > 8 ? [...labels.slice(0, 8), '...'] : labels;
  if (hasMore) shown.push('more');
  return shown.length > 0 ? `from ${shown.join(', ')}` : '';
}
