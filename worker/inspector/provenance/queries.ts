/** Answers `why` and `history` from the events, live and in a trace alike. */
import { masked, type Masked } from '../../../base/masked';
import { FENCE_FRAME } from '../../interpreter/core/python/frames';
import { stackOf } from '../../interpreter/state';
import { budgets } from '../../protocol/budgets';
import type { EventId, HistoryEvent, ValueEvent } from '../../protocol/history/events';
import type { FoundLink, Provenance, ProvenanceQuery } from '../../protocol/provenance';
import { PastBinding } from '../history/past';
import { isBlock, isChange, Links, type LinkSource, outermostOf } from './links';

export interface ProvenanceView extends LinkSource {
  /** Absent in the present. */
  moment?: EventId;
}

const NOT_KEPT = 'is older than the history that is kept.';
const PERHAPS = masked`Its value was at hand, and may not have been used.`;

export function provenanceIn(view: ProvenanceView, query: ProvenanceQuery): Provenance {
  const links = new Links(view);
  if (query.kind === 'why' && query.link !== undefined) {
    const start = links.resolve(query.link);
    if (!start) throw new Error('That link is no longer kept.');
    return chainFrom(start, links, query.count);
  }
  const { event, note } = variableOf(view, query);
  const start = query.kind === 'why' && links.resolve(event.id);
  if (start === undefined) throw new Error(`The value of ${query.name} ${NOT_KEPT}`);
  const found = start ? chainFrom(start, links, query.count) : valuesOf(view, event, links, query);
  return { ...found, note: note && found.note ? masked`${note} ${found.note}` : (note ?? found.note) };
}

/** The latest event of the variable, as of the view. */
function variableOf(
  view: ProvenanceView,
  { frame, name, isTopLevel }: ProvenanceQuery,
): { event: ValueEvent; note?: Masked } {
  const { history, site, moment = history.end, secrets } = view;
  const chain = stackOf(site)[frame]?.scope.chain() ?? [];
  const owners = (isTopLevel ? chain.slice(-1) : chain).filter(({ variables }) => variables.has(name));
  // A fence has copies of the Kedi variables that it names.
  const isCopy = owners[0]?.activation.name === FENCE_FRAME && owners.length > 1;
  const binding = owners[Number(isCopy)]?.variables.get(name);
  if (binding) {
    const id = binding instanceof PastBinding ? binding.event : binding.note?.event;
    if (id === undefined) throw new Error(`The history has nothing on ${name}, which is no variable of the program.`);
    const event = history.event(id);
    if (event?.kind !== 'value') throw new Error(`The value of ${name} ${NOT_KEPT}`);
    return { event, note: isCopy ? masked`This is the value that the fence was given.` : undefined };
  }
  if (chain[0]?.activation.module.preludeNames.has(name))
    throw new Error(`${name} is a name of the prelude, whose values the history does not keep.`);
  // A mistyped name must not cost a search of the whole run.
  const isWritten = [...site.scope.modules.values()].some(({ source }) =>
    source.text.split(/\P{XID_Continue}+/u).includes(name),
  );
  for (const event of isWritten ? history.walk(moment, -1) : []) {
    if (event.kind !== 'value' || event.name !== name || event.isReplaced) continue;
    const where = secrets.mask(event.owner.frame.name);
    return { event, note: masked`No ${secrets.mask(name)} is in scope here, so this is the latest one, in ${where}.` };
  }
  throw new Error(`No variable named ${name} has had a value so far.`);
}

interface Node {
  event: HistoryEvent;
  /** Whether it is known to have contributed to some link. */
  isSure: boolean;
  from: Set<EventId>;
}

/** The nearest links are chosen, so that a long loop leaves room for the other causes. */
function chainFrom(start: HistoryEvent, links: Links, count: number): Provenance {
  const nodes = new Map<EventId, Node>([[start.id, { event: start, isSure: true, from: new Set() }]]);
  const resolved = new Map<EventId, EventId>();
  let isCut = false;
  for (const { event, from } of nodes.values()) {
    for (const cause of links.causesOf(event)) {
      let id = cause < 0 ? ~cause : cause;
      // Reading an event may take a block, so those that are left out stay unread. A loop's item follows its pass.
      if (nodes.size < count || nodes.has(id + 1)) {
        const found = links.resolve(id, event);
        isCut ||= !found;
        if (!found) continue;
        resolved.set(id, found.id);
        if (!nodes.has((id = found.id)) && nodes.size < count)
          nodes.set(id, { event: found, isSure: false, from: new Set() });
      } else if (!nodes.has(id)) id = resolved.get(id) ?? id;
      const node = nodes.get(id);
      if (node && cause >= 0) node.isSure = true;
      if (id !== event.id && from.size < budgets.maxPageRows) from.add(id);
    }
  }
  const found = newestFirst(nodes, start.id).map(({ event, isSure, from }): FoundLink => {
    const link = links.linkOf(event);
    const hasMore = [...from].some((id) => !nodes.has(id)) || undefined;
    return {
      ...link,
      guess: link.guess ?? (isSure ? undefined : PERHAPS),
      from: [...from].sort((a, b) => b - a),
      hasMore,
    };
  });
  return { links: found, note: isCut ? masked`Some causes are older than the history that is kept.` : undefined };
}

/** An answer is newer than the variable that waited for it, and still comes after it. */
function newestFirst(nodes: Map<EventId, Node>, start: EventId): Node[] {
  const ordered = new Map<EventId, Node>();
  for (const reached = new Set([start]); reached.size > 0;) {
    const id = Math.max(...reached);
    const node = nodes.get(id) as Node;
    reached.delete(id);
    ordered.set(id, node);
    for (const cause of node.from) if (nodes.has(cause) && !ordered.has(cause)) reached.add(cause);
  }
  return [...ordered.values()];
}

function valuesOf(view: ProvenanceView, latest: ValueEvent, links: Links, query: ProvenanceQuery): Provenance {
  const found: FoundLink[] = [];
  let oldest: ValueEvent | undefined;
  for (const event of changesOf(view, latest, links, query.before ?? Infinity)) {
    // A variable of Python's is logged at each stop, whether it has changed or not.
    const isSame = event.how === 'seen' && JSON.stringify(event.value) === JSON.stringify(oldest?.value);
    if (isSame) found.pop();
    if (found.length === query.count) return { links: found, before: oldest?.id };
    found.push({ ...links.linkOf(event), from: [] });
    oldest = event;
  }
  const isWhole = view.history.first <= outermostOf(latest.owner).id;
  return { links: found, note: isWhole ? undefined : masked`Any earlier values are no longer kept.` };
}

/** Newest first. Each pass of a loop has a variable of its own, so those of one frame's blocks count as one. */
function* changesOf(view: ProvenanceView, latest: ValueEvent, links: Links, before: EventId): Generator<ValueEvent> {
  const { history, moment = history.end } = view;
  const { owner, name } = latest;
  const frame = outermostOf(owner).id;
  const isSame = (other: ValueEvent['owner']): boolean => {
    if (owner.frame.isPython) return other.frame.name === owner.frame.name && other.frame.path === owner.frame.path;
    return isBlock(owner) ? isBlock(other) && outermostOf(other).id === frame : other.id === owner.id;
  };
  // One variable's events are chained, so only what follows the view has to be searched.
  const isChained = !isBlock(owner) && !owner.frame.isPython;
  const floor = isChained ? Math.max(moment, latest.id) : owner.frame.isPython ? -1 : frame;
  for (const event of history.walk(before - 1, -1)) {
    if (event.id <= floor) break;
    if (event.kind === 'value' && event.name === name && isChange(event) && isSame(event.owner)) yield event;
  }
  if (!isChained) return;
  const last = before > latest.id ? undefined : history.event(before);
  let event = links.resolve(before > latest.id ? latest.id : last?.kind === 'value' ? last.previous : -1);
  for (; event?.kind === 'value'; event = event.previous < event.id ? links.resolve(event.previous) : undefined)
    yield event;
}
