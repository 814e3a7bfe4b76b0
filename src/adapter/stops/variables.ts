/** A stop's rows as DAP's scopes and variables. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { masked, type Outgoing } from '../../../base/masked';
import { TRUNCATED, VALUE_MARKER } from '../../../base/secrets';
import { budgets } from '../../../worker/protocol/budgets';
import type { ValueFields } from '../../../worker/protocol/kedi-fields';
import { displayOf } from '../../../worker/protocol/previews';
import { cutRow, type Row, rowsKept, sizeOf, textOf } from '../../../worker/protocol/snapshot';
import type { ShownRow } from '../calls/rows';
import { page, pagerOf, requirePreviews } from './paging';
import type { Container, Frame } from './stop-view';
import { addressesIn } from './watches';

type Variable = Outgoing<DebugProtocol.Variable & ValueFields>;
type ShownValue = Omit<Variable, 'name'>;

/** A longer list of calls is marked expensive, so that editors do not fetch it at every step. */
const CHEAP_CALLS = 100;
const PROPERTY_TEXT = masked`<property: not evaluated>`;

export function scopesOf(frame: Frame): Outgoing<DebugProtocol.Scope>[] {
  const scopes = frame.scopes.map((scope) => ({
    name: scope.name,
    ...(scope.kind === 'locals' && { presentationHint: 'locals' }),
    variablesReference: frame.view.refer(scope, { frame, rows: scope.rows, kind: 'scope' }),
    namedVariables: sizeOf(scope.rows),
    expensive: false,
  }));
  return [...scopes, ...callsScopeOf(frame)];
}

/** Throws `UnreadRows`. A value's members and properties are named variables, which come after its children. */
export function variablesOf(container: Container, start = 0, count = 0, filter?: 'indexed' | 'named'): Variable[] {
  const isIndexed = container.kind === 'indexed' && container.from === undefined;
  if (filter === 'indexed') return isIndexed ? childVariables(container, start, count) : [];
  if (filter && isIndexed) return page(extraVariables(container), start, count);
  const children = childVariables(container, start, count);
  if (!container.owner || container.from !== undefined) return children;
  const past = start - sizeOf(container.rows);
  return [
    ...children,
    ...extraVariables(container).slice(Math.max(0, past), count ? Math.max(0, past + count) : undefined),
  ];
}

function extraVariables({ frame, owner, path }: Container): Variable[] {
  const { members = [], properties } = owner ?? {};
  const stored = childVariables({ frame, rows: members, kind: 'named', path }, 0, 0);
  if (!properties) return stored;
  const lazy = properties.names.map((name) => {
    const property = { reference: properties.reference, property: name };
    return {
      name,
      value: PROPERTY_TEXT,
      variablesReference: frame.view.refer(`${property.reference}.${name}`, {
        frame,
        rows: [],
        kind: 'named',
        property,
      }),
      presentationHint: { kind: 'property', attributes: ['readOnly'], lazy: true },
    };
  });
  return [...stored, ...lazy];
}

/** Whoever gets fewer rows than asked for also gets a `<snapshot>` row, which expands to the next. */
function childVariables(container: Container, start: number, count: number): Variable[] {
  const { frame, rows, from = 0 } = container;
  const addressOf = addressesIn(container);
  const variableOf = (row: ShownRow): Variable => {
    const evaluateName = row.address ?? addressOf(row);
    const shown = shownValueOf(row, frame, evaluateName);
    return { name: row.name, evaluateName, ...shown, ...menuOf(row, shown) };
  };
  const pager = pagerOf(rows);
  const first = from + start;
  const end = first + Math.min(count || (pager?.firstPageRows ?? 0), budgets.maxPageRows);
  const shown = pager ? pager.slice(first, end) : page(rows, start, count);
  requirePreviews(shown);
  const variables = shown.map(variableOf);
  if (!pager || end >= pager.size || end === first + count) return variables;
  const variablesReference = frame.view.refer(pager.mark(end), { ...container, from: end });
  const rest = cutRow(masked`${TRUNCATED} ${pager.size - end} more; expand to read on`);
  return [...variables, { ...rest, variablesReference }];
}

/** The views that suit a row, in the one field by which VS Code lets a row's menu differ from the next one's. */
function menuOf({ picture, quoted, preview }: Row, { kediIsTable }: ShownValue): object {
  const views = [kediIsTable && 'table', (quoted ?? preview) && 'text', picture && 'image'].filter(Boolean);
  return views.length > 0 ? { __vscodeVariableMenuContext: views.join(' ') } : {};
}

const leadingRows = (rows: Row[], count: number): Row[] =>
  pagerOf(rows)?.leading(count) ?? rowsKept(rows).slice(0, count);

/** The top frame has it, from the run's first call on. Its rows are not built before they are asked for. */
function callsScopeOf(frame: Frame): Outgoing<DebugProtocol.Scope>[] {
  const { view } = frame;
  const { calls } = view;
  if (frame !== view.frames[0] || calls.size === 0) return [];
  const variablesReference = view.refer(calls, {
    frame,
    kind: 'indexed',
    get rows() {
      return calls.rows;
    },
  });
  const expensive = calls.size > CHEAP_CALLS;
  return [
    { name: masked`Model calls`, variablesReference, namedVariables: 0, indexedVariables: calls.size, expensive },
  ];
}

/**
 * The one place where a row's value becomes DAP's, for a variable, a watch and a change alike. Where the rest cannot be
 * read, the row that says so counts among a sequence's items, so that editors keep it last.
 */
export function shownValueOf(row: ShownRow, frame: Frame, path: string | undefined): ShownValue {
  const call = frame.view.calls.behind(row);
  const { value, type } = row;
  // Few editors follow a location, so a captured value with room for a child leads to its call that way too.
  const extras = sizeOf(row.members ?? []) + (row.properties?.names.length ?? 0);
  const showsOrigin = call && !row.children?.length && value !== VALUE_MARKER;
  const own = {
    value: displayOf(row, leadingRows),
    type,
    valueLocationReference: call && frame.view.referToPlace(call.record),
    kediText: textOf(row),
    kediCut: (row.cut && !row.children) || undefined,
    kediShowsType: (!row.quoted && value.startsWith(type)) || undefined,
    kediIsTable: (row.table ?? (row.indexed && row.children?.[0]?.children !== undefined)) || undefined,
    kediReturnOf: row.returnOf,
    kediOrigin: showsOrigin ? call.origin.value : undefined,
  };
  const { children: rows = [], indexed } = showsOrigin ? { children: [call.origin], indexed: false } : row;
  if (!row.children && !showsOrigin && extras === 0) return { ...own, variablesReference: 0 };
  const owner = extras > 0 ? row : undefined;
  return {
    ...own,
    variablesReference: frame.view.refer(row, { frame, rows, kind: indexed ? 'indexed' : 'named', path, owner }),
    namedVariables: extras + (indexed ? 0 : sizeOf(rows)),
    indexedVariables: indexed ? sizeOf(rows) : 0,
  };
}
