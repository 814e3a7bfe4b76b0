/** Our own requests for where a value came from, and for the values that a variable took. */
import * as z from 'zod/mini';
import { getOrCreate } from '../../../base/maps';
import { masked, type Masked, type Outgoing } from '../../../base/masked';
import { parseWatchPath } from '../../../grammar/watch-path';
import { budgets } from '../../../worker/protocol/budgets';
import type { ProvenanceQuery, ValueHistoryBody } from '../../../worker/protocol/provenance';
import { notAVariable } from '../../failures';
import type { Session } from '../session';
import { handler, type Handlers, optionalCount } from './handler';

const USUAL_LINKS = 30;
const CODE_CHARS = 200;

const provenanceArguments = z.object({
  expression: z.optional(z.string()),
  frameId: z.optional(z.int()),
  variablesReference: z.optional(z.int()),
  name: z.optional(z.string()),
  link: optionalCount,
  before: optionalCount,
  count: optionalCount,
});

function trimmedLines(text: Masked): Masked[] {
  return [...text.matchAll(/([^\S\n]*)(.*)[^\n]*\n?/g)].map(({ index, 1: indent = '', 2: code = '' }) => {
    const start = index + indent.length;
    return text.slice(start, start + Math.min(code.length, CODE_CHARS)).toWellFormed();
  });
}

async function answer(
  kind: ProvenanceQuery['kind'],
  { lanes, controls, sources, format, secrets }: Session,
  { expression, frameId, variablesReference, name, link, before, count }: z.output<typeof provenanceArguments>,
): Promise<Outgoing<ValueHistoryBody>> {
  const container = variablesReference ? lanes.container(variablesReference) : undefined;
  const frame = container?.frame ?? lanes.frame(frameId);
  const isPart = container !== undefined && container.kind !== 'scope';
  const path = parseWatchPath((isPart ? container.path : (name ?? expression)) ?? '');
  if (!path && (link === undefined || kind === 'history')) throw notAVariable();
  const listedIn = frame.scopes.find(({ rows }) => rows === container?.rows) ?? frame.scopes[0];
  const found = await controls.provenance(frame.view.lane, {
    kind,
    frame: frame.view.frames.findIndex(({ id }) => id === frame.id),
    name: path?.name ?? '',
    isTopLevel: listedIn?.kind === 'globals',
    link,
    before,
    count: Math.min(count || USUAL_LINKS, budgets.maxPageRows),
  });

  const linesByPath = new Map<string, Masked[]>();
  const links = found.links.map(({ path, line, ...link }) => {
    const code = getOrCreate(linesByPath, path, () => trimmedLines(sources.textOf(path) ?? masked``))[line - 1];
    return { ...link, source: format.sourceOut(path), line: format.lineOut(line), code };
  });
  const whole =
    path && (isPart || path.steps.length > 0) && masked`This is about ${secrets.mask(path.name)} as a whole.`;
  const note = whole && found.note ? masked`${whole} ${found.note}` : whole || found.note;
  return { ...found, links, note };
}

export const provenanceRequests: Handlers = {
  kediWhy: handler(provenanceArguments, (session, args) => answer('why', session, args)),
  kediValueHistory: handler(provenanceArguments, (session, args) => answer('history', session, args)),
};
