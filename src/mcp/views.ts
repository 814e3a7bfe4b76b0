/** Frames, source and variables as lines of a reply. Every text is masked before it is cut. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { readFile, stat } from 'node:fs/promises';
import { limits } from '../../base/limits';
import { VALUE_MARKER } from '../../base/secrets';
import { pageBudgets } from '../../worker/protocol/snapshot';
import { pathOf, type SourceLine, sourceText, splitLines } from '../client/places';
import { rowsOf } from '../client/variables';
import { asTextLine } from '../client/plain-text';
import type { Session } from './session';
import { fitting, headOf, PAGE_CHARS, PAGE_ROWS, type Paging } from './text';

const VALUE_CHARS = 200;
const SOURCE_LINE_CHARS = 300;
const PREVIEW_ROWS = 8;
const PREVIEW_VALUE_CHARS = 60;
/** Rows under which debugpy lists dunder names and methods. */
const DEBUGPY_GROUPS = ['special variables', 'function variables'];

export type Row = Pick<Dap.Variable, 'name' | 'type' | 'value' | 'variablesReference'>;

function cut(masked: string, maxChars: number, note = 'cut'): string {
  return masked.length > maxChars ? `${headOf(masked, maxChars)}…[${note}]` : masked;
}

/** Any text of the adapter's, on one line. */
export function brief(session: Session, text: string, maxChars = VALUE_CHARS): string {
  return asTextLine(cut(session.masking.text(text), maxChars));
}

export function placeText(session: Session, { source, line }: Pick<Dap.StackFrame, 'source' | 'line'>): string {
  return `${brief(session, session.shortPath(pathOf(source)), limits.pathChars)}:${line}`;
}

export function frameLine(session: Session, frame: Dap.StackFrame): string {
  return `${brief(session, frame.name)} at ${placeText(session, frame)}`;
}

/** The adapter's copy if it gives one, since that is what runs. Ours never falls back on the disk, which is unmasked. */
export async function sourceOf(session: Session, source: Dap.Source): Promise<string[]> {
  const { path, sourceReference = 0 } = source;
  const isOnDisk = !session.isKedi && sourceReference === 0 && path !== undefined;
  const text = isOnDisk ? await readSource(path) : await sourceText(session.target.client, source);
  return splitLines(session.masking.source(text));
}

async function readSource(path: string): Promise<string> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) throw new Error(`There is no file at ${path}.`);
  if (found.size > limits.sourceBytes) throw new Error(`${path} is past the limit of ${limits.sourceBytes} bytes.`);
  return readFile(path, 'utf8');
}

/** With an arrow at the line `current`. */
export function numbered(lines: SourceLine[], current?: number): string[] {
  const width = String(lines.at(-1)?.line).length;
  return lines.map(
    ({ line, text }) =>
      `${line === current ? '>' : ' '} ${String(line).padStart(width)} | ${cut(text, SOURCE_LINE_CHARS)}`,
  );
}

/** Our adapter gives a string bare, where "3" would read as a number and its spaces would not show. */
export const isBareString = (session: Session, { type, value }: Row): boolean =>
  session.isKedi && type === 'str' && value !== VALUE_MARKER;

function valueText(session: Session, row: Row, maxChars: number): string {
  const text = cut(row.value, maxChars, 'cut; evaluate gives more');
  return asTextLine(isBareString(session, row) ? JSON.stringify(text) : text);
}

/** `name: type = value [ref N]` for a masked row, without a type that the value shows. */
export function variableLine(session: Session, row: Row, maxChars = VALUE_CHARS): string {
  return brief(session, row.name) + afterName(session, row, maxChars);
}

export function afterName(session: Session, row: Row, maxChars = VALUE_CHARS): string {
  const { type, value, variablesReference } = row;
  const isEvident = !type || /^(?:str|int|bool|NoneType)$/.test(type) || value.startsWith(type);
  const annotation = isEvident ? '' : `: ${brief(session, type)}`;
  return `${annotation} = ${valueText(session, row, maxChars)}${variablesReference > 0 ? ` [ref ${variablesReference}]` : ''}`;
}

/** Up to `count` children, and whether more follow. Only our adapter is trusted to page. */
async function childrenOf(
  session: Session,
  variablesReference: number,
  { start = 0, count: wanted = PAGE_ROWS }: Paging,
): Promise<{ rows: Row[]; hasMore: boolean }> {
  // One more is asked for, which must still fit the adapter's page.
  const count = Math.min(wanted, pageBudgets.maxPageRows - 1);
  const paging = session.isKedi ? { start, count: count + 1 } : {};
  const variables = await rowsOf(session.target.client, { variablesReference }, paging);
  const rows = session.isKedi ? variables : variables.filter(({ name }) => !DEBUGPY_GROUPS.includes(name)).slice(start);
  return {
    rows: rows.slice(0, count).map((row) => session.masking.row(row, variablesReference)),
    hasMore: rows.length > count,
  };
}

export interface Listing extends Paging {
  maxChars?: number;
  valueChars?: number;
}

/** A container's rows, and the call that gives the rest. */
export async function childLines(session: Session, reference: number, listing: Listing): Promise<string[]> {
  const { start = 0, maxChars = PAGE_CHARS, valueChars } = listing;
  const { rows, hasMore } = await childrenOf(session, reference, listing);
  const lines = rows.map(async (row) => variableLine(session, row, valueChars) + (await previewOf(session, row)));
  const shown = fitting(await Promise.all(lines), maxChars);
  if (!hasMore && shown.length === rows.length) return shown;
  return [...shown, `[more: variables with ref=${reference}, start=${start + shown.length}]`];
}

/** Our adapter gives only a container's size. Its first entries save the agent a call. */
async function previewOf(session: Session, { variablesReference }: Row): Promise<string> {
  if (!session.isKedi || variablesReference === 0) return '';
  const { rows, hasMore } = await childrenOf(session, variablesReference, { count: PREVIEW_ROWS });
  const entries = rows.map(
    (row) => `${brief(session, row.name, PREVIEW_VALUE_CHARS)}: ${valueText(session, row, PREVIEW_VALUE_CHARS)}`,
  );
  return entries.length > 0 ? ` {${[...entries, ...(hasMore ? ['…'] : [])].join(', ')}}` : '';
}
