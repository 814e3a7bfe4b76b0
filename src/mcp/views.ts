/** Frames, source and variables as lines of a reply. Every text is masked before it is cut. */
import { readFileSync } from 'node:fs';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { limits } from '../../base/limits';
import { pythonString } from '../../base/secret-spellings';
import { budgets } from '../../worker/protocol/budgets';
import { pathOf, type SourceLine, splitLines } from '../client/places';
import { asTextLine } from '../client/plain-text';
import type { Variable } from '../client/protocol';
import { rowsOf } from '../client/variables';
import { statOf } from '../run/source-file';
import type { Session } from './session';
import { fitting, headOf, PAGE_CHARS, PAGE_ROWS, type Paging } from './text';

const VALUE_CHARS = 200;
const SOURCE_LINE_CHARS = 300;
/** Rows under which debugpy lists dunder names and methods. */
const DEBUGPY_GROUPS = ['special variables', 'function variables'];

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
  const { client } = session.target;
  const text = isOnDisk ? readSource(path) : (await client.request('source', { source, sourceReference })).content;
  return splitLines(session.masking.source(text));
}

/** At once, since five turns through the thread pool can take longer than a native debugger's step. */
function readSource(path: string): string {
  const found = statOf(path);
  if (!found?.isFile()) throw new Error(`There is no file at ${path}.`);
  if (found.size > limits.sourceBytes) throw new Error(`${path} is past the limit of ${limits.sourceBytes} bytes.`);
  return readFileSync(path, 'utf8');
}

/** With an arrow at the line `current`. */
export function numbered(lines: SourceLine[], current?: number): string[] {
  const width = String(lines.at(-1)?.line).length;
  return lines.map(
    ({ line, text }) =>
      `${line === current ? '>' : ' '} ${String(line).padStart(width)} | ${cut(text, SOURCE_LINE_CHARS)}`,
  );
}

/** A string is quoted here, since the whole of a long one comes bare, and a cut must leave its closing quote. */
function valueText(session: Session, { kediText, value }: Variable, maxChars: number): string {
  const note = 'cut; evaluate gives more';
  const isString = session.isKedi && kediText !== undefined;
  return asTextLine(isString ? pythonString(cut(kediText, maxChars, note)) : cut(value, maxChars, note));
}

/** `name: type = value [ref N]` for a masked row, without a type that the value shows. */
export function variableLine(session: Session, row: Variable, maxChars = VALUE_CHARS): string {
  return brief(session, row.name) + afterName(session, row, maxChars);
}

export function afterName(session: Session, row: Variable, maxChars = VALUE_CHARS): string {
  const { type, value, variablesReference, kediShowsType } = row;
  const isEvident =
    !type || /^(?:str|int|bool|NoneType)$/.test(type) || (session.isKedi ? kediShowsType : value.startsWith(type));
  // Opening one of our properties would run it, which is for the action `execute`.
  const isOpenable = variablesReference > 0 && !(session.isKedi && row.presentationHint?.lazy);
  const annotation = isEvident ? '' : `: ${brief(session, type)}`;
  return `${annotation} = ${valueText(session, row, maxChars)}${isOpenable ? ` [ref ${variablesReference}]` : ''}`;
}

export interface Listing extends Paging {
  maxChars?: number;
  valueChars?: number;
}

/** A container's rows, and the call that gives the rest. Only our adapter is trusted to page. */
export async function childLines(session: Session, reference: number, listing: Listing): Promise<string[]> {
  const { start = 0, maxChars = PAGE_CHARS, valueChars } = listing;
  // One more is asked for, which must still fit the adapter's page.
  const count = Math.min(listing.count ?? PAGE_ROWS, budgets.maxPageRows - 1);
  const paging = session.isKedi ? { start, count: count + 1 } : {};
  const given = session.masking.elements(
    await rowsOf(session.target.client, { variablesReference: reference }, paging),
  );
  const fromStart = session.isKedi ? given : given.filter(({ name }) => !DEBUGPY_GROUPS.includes(name)).slice(start);
  const rows = fromStart.slice(0, count).map((row) => session.masking.row(row, reference));
  const lines = rows.map((row) => variableLine(session, row, valueChars));
  const shown = fitting(lines, maxChars);
  if (shown.length === fromStart.length) return shown;
  return [...shown, `[more: variables with ref=${reference}, start=${start + shown.length}]`];
}
