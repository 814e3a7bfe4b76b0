/** Watch paths over a snapshot, both ways: from a path to its row, and from a row to the path that reaches it. */
import { isDeepStrictEqual } from 'node:util';
import { limits } from '../../../base/limits';
import { formatWatchStep, parseWatchPath, type WatchPath, type WatchStep } from '../../../grammar/watch-path';
import { CUT_ROW_NAME, type Row } from '../../../worker/protocol/snapshot';
import { ambiguousKey, badWatch, missingValue, unknownName, unknownUnlessPrelude, valueCutOff } from '../../failures';
import { CALL_SIGIL, type ShownRow } from '../calls/rows';
import { pagerOf, UnreadRows } from './paging';
import type { Container, Frame, Scope } from './stop-view';

export const VARIABLE_SCOPES: Scope['kind'][] = ['locals', 'closure', 'globals'];

/** Reads only rows, so a watch can run nothing. `path` is the expression in its plain spelling. Throws `UnreadRows`. */
export function evaluateWatch(frame: Frame, expression: string): { row: ShownRow; path: string } {
  const text = expression.trimStart();
  const sigil = text.startsWith(`${CALL_SIGIL}call`) ? CALL_SIGIL : '';
  const { name, steps } = parseWatch(sigil ? text.slice(sigil.length) : expression);
  let path = sigil + name;
  let row = sigil ? frame.view.calls.named(name) : lookUp(frame, name);
  if (!row && sigil) throw unknownName(path);
  if (!row) throw whyNotFound(frame, name);
  for (const step of steps) {
    path += formatWatchStep(step);
    row = follow(row, step, path);
  }
  if (row.cut && row.value.startsWith('<truncated')) throw valueCutOff(path);
  return { row, path };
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
    return address !== undefined && address.length <= limits.watchChars ? address : undefined;
  };
}

function parseWatch(expression: string): WatchPath {
  try {
    return parseWatchPath(expression);
  } catch (error) {
    throw badWatch(error);
  }
}

/** In the order in which a name is looked up. */
export function watchedScopes({ scopes }: Frame): Scope[] {
  const others = ['python', 'model'].flatMap((kind) => scopes.filter((scope) => scope.kind === kind));
  return [...scopes.filter(({ kind }) => VARIABLE_SCOPES.includes(kind)), ...others];
}

function lookUp(frame: Frame, name: string): Row | undefined {
  for (const { rows, kind } of watchedScopes(frame)) {
    const row = rowsNamed(rows, name).find(({ access }) => access);
    // A scope that lost entries for good may hold the name too, and an outer value would then be the wrong one.
    if (row || (VARIABLE_SCOPES.includes(kind) && lostEntries(rows))) return row;
  }
  return undefined;
}

function whyNotFound(frame: Frame, name: string): Error {
  const partial = watchedScopes(frame).filter(({ rows }) => lostEntries(rows));
  if (partial.length === 0) return unknownName(name);
  return partial.every(({ kind }) => kind === 'python') ? unknownUnlessPrelude(name) : valueCutOff(name);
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

function follow(parent: Row, step: WatchStep, path: string): Row {
  const { children = [], indexed, positional } = parent;
  if (step.kind === 'index' && (indexed || positional)) {
    const [item] = pagerOf(children)?.slice(step.index, step.index + 1) ?? children.slice(step.index);
    if (item?.access) return item;
  }
  const name = step.kind === 'field' ? step.name : step.kind === 'key' ? step.key : String(step.index);
  const alike = indexed ? [] : rowsNamed(children, name);
  if (alike.length > 1) throw ambiguousKey(path);
  const [row] = alike;
  // A model's answer may be a record or a dict, so `.city` and `["city"]` reach either. Only an index is an index.
  if (row?.access && (row.access === 'index') === (step.kind === 'index')) return row;
  const wasCut = parent.children ? lostEntries(parent.children) : parent.cut && parent.reference === undefined;
  throw wasCut || parent.value === '<not captured>' ? valueCutOff(path) : missingValue(path);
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
