/** Watch paths over a snapshot, both ways: from a path to its row, and from a row to the path that reaches it. */
import { isDeepStrictEqual } from 'node:util';
import { limits } from '../../../base/limits';
import { formatWatchStep, type WatchPath, type WatchStep } from '../../../grammar/watch-path';
import { CUT_ROW_NAME, type Row } from '../../../worker/protocol/snapshot';
import { CALL_SIGIL, type ShownRow } from '../calls/rows';
import { pagerOf, UnreadRows } from './paging';
import type { Container, Frame, Scope } from './stop-view';

export const VARIABLE_SCOPES: Scope['kind'][] = ['locals', 'closure', 'globals'];

/** A value, and the expression that reaches it. */
export interface Watched {
  row: ShownRow;
  path: string;
}

/** Undefined where the snapshot does not have it. Throws `UnreadRows`. */
export function followPath(frame: Frame, { name, steps }: WatchPath): Watched | undefined {
  let row = lookUp(frame, name);
  for (const step of steps) row &&= follow(row, step);
  if (!row || (row.cut && row.value.startsWith('<truncated'))) return undefined;
  return { row, path: name + steps.map(formatWatchStep).join('') };
}

/** Gives each row of a container its watch path, unless that path would reach another value or none. */
export function addressesIn({ frame, rows, kind, path }: Container): (row: Row) => string | undefined {
  if (kind === 'scope') {
    // An inner scope may hide the name, and `Changes` holds copies.
    return (row) => (row.access && isDeepStrictEqual(lookUpIfRead(frame, row.name), row) ? row.name : undefined);
  }
  const counts = new Map<string, number>();
  for (const { name } of rows) counts.set(name, (counts.get(name) ?? 0) + 1);
  return (row) => {
    if (!row.access) return undefined;
    const step = (pagerOf(rows)?.named(row.name).length ?? counts.get(row.name)) === 1 ? stepTo(row) : undefined;
    const address = path === undefined || !step ? undefined : path + formatWatchStep(step);
    return address !== undefined && address.length <= limits.expressionChars ? address : undefined;
  };
}

/** In the order in which a name is looked up. Only the top frame lists the prelude, which its whole file can read. */
export function watchedScopes({ scopes, path, view: { frames } }: Frame): Scope[] {
  const [top] = frames;
  return [
    ...scopes.filter(({ kind }) => VARIABLE_SCOPES.includes(kind)),
    ...(top?.path === path ? top.scopes.filter(({ kind }) => kind === 'python') : []),
    ...scopes.filter(({ kind }) => kind === 'model'),
  ];
}

/** Throws `UnreadRows`. */
export function lookUp(frame: Frame, name: string): ShownRow | undefined {
  if (name.startsWith(CALL_SIGIL)) return frame.view.calls.named(name.slice(CALL_SIGIL.length));
  for (const { rows, kind } of watchedScopes(frame)) {
    const row = rowsNamed(rows, name).find(({ access }) => access);
    // A scope that lost entries for good may hold the name too, and an outer value would then be the wrong one.
    if (row || (VARIABLE_SCOPES.includes(kind) && lostEntries(rows))) return row;
  }
  return undefined;
}

/** Whether the snapshot lists every name that the frame can read. */
export function listsAllNames(frame: Frame): boolean {
  return frame.path === frame.view.frames[0]?.path && !watchedScopes(frame).some(({ rows }) => lostEntries(rows));
}

function lookUpIfRead(frame: Frame, name: string): Row | undefined {
  try {
    return lookUp(frame, name);
  } catch (error) {
    if (error instanceof UnreadRows) return undefined;
    throw error;
  }
}

/** Throws `UnreadRows`. */
export function rowsNamed(rows: Row[], name: string): Row[] {
  return pagerOf(rows)?.named(name) ?? rows.filter((row) => row.name === name);
}

function follow({ children = [], members = [], indexed, positional, type }: Row, step: WatchStep): Row | undefined {
  const [member] = step.kind === 'field' ? rowsNamed(members, step.name) : [];
  if (member?.access) return member;
  if (step.kind === 'index' && (indexed || positional)) {
    const pager = pagerOf(children);
    const countsBack = step.index < 0 && (type === 'list' || type === 'tuple') && !lostEntries(children);
    const at = step.index + (countsBack ? (pager?.size ?? children.length) : 0);
    const item = at < 0 ? undefined : (pager?.slice(at, at + 1)[0] ?? children[at]);
    if (item?.access === 'index' || (item?.access && positional)) return item;
  }
  const name = step.kind === 'field' ? step.name : step.kind === 'key' ? step.key : String(step.index);
  const [row, ...alike] = indexed ? [] : rowsNamed(children, name);
  // A model's answer may be a record or a dict, so `.city` and `["city"]` reach either. Only an index is an index.
  return alike.length === 0 && row?.access && (row.access === 'index') === (step.kind === 'index') ? row : undefined;
}

export function stepTo({ access, name }: Row): WatchStep | undefined {
  if (access === 'name') return { kind: 'field', name };
  if (access === 'key') return { kind: 'key', key: name };
  const index = Number(name);
  return access === 'index' && Number.isSafeInteger(index) && index >= 0 ? { kind: 'index', index } : undefined;
}

/** For good: they can no longer be read. */
function lostEntries(rows: Row[]): boolean {
  const last = rows.at(-1);
  return last?.name === CUT_ROW_NAME && !last.access && !last.rest;
}
