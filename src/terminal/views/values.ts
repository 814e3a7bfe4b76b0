/** Values as lines: one each in a list, or opened a page at a time. */
import { MODEL_CALL_TYPE } from '../../../worker/protocol/kedi-fields';
import type { Variable } from '../../client/protocol';
import { type Parent, rowsOf, sizeOf, textOf } from '../../client/variables';
import { dim, indented, type Line, type Piece, quoted, styled } from '../line';
import type { Session } from '../session';
import { asTextLine, clipped } from '../../client/plain-text';

const PAGE_ROWS = 30;
/** However long a row's name is. */
const MIN_VALUE_CHARS = 40;
const TREE_LINES = 200;

/** `name: type =`, with the type left out where the value already starts with it. */
function heading({ name, type, kediShowsType }: Variable): Piece[] {
  const annotation = type && !kediShowsType ? `: ${asTextLine(type)}` : '';
  return [styled('cyan', asTextLine(name)), annotation && dim(annotation), ' ='];
}

/** A variable on one row of the screen, with the call that a captured value came from. */
export function briefLine(session: Session, variable: Variable, margin = 2): Piece[] {
  const { name, type = '', kediOrigin } = variable;
  const room = Math.max(MIN_VALUE_CHARS, session.screen.columns - margin - `${name}: ${type} = `.length);
  const value = clipped(asTextLine(variable.value), room);
  const left = room - value.length - 1;
  const origin = kediOrigin && left > 10 ? clipped(asTextLine(`(from ${kediOrigin})`), left) : '';
  return [...heading(variable), ` ${value}`, origin && dim(` ${origin}`)];
}

/** One page of a scope's or a value's rows. `more` then gives the next. */
export async function pageLines(session: Session, parent: Parent, isIndented: boolean, start = 0): Promise<Line[]> {
  const rows = await rowsOf(session.target.client, parent, { start, count: PAGE_ROWS });
  const lines: Line[] = rows.map((row) => briefLine(session, row));
  const left = sizeOf(parent) - start - PAGE_ROWS;
  if (left > 0 && rows.length >= PAGE_ROWS) {
    session.more = () => pageLines(session, parent, isIndented, start + PAGE_ROWS);
    lines.push(dim(`... ${left} more. Type "more".`));
  }
  return isIndented ? lines.map(indented) : lines;
}

/** A variable's own value, uncut. A prompt is shown bare, and any text of several lines keeps them. */
function valueLines(variable: Variable, isBare = false): Line[] {
  const text = textOf(variable);
  if (text.trimEnd().includes('\n')) return [heading(variable), ...quoted(text)];
  return [[...heading(variable), ` ${asTextLine(isBare ? text : variable.value)}`]];
}

/** A variable, and its children one level down. */
export async function openedLines(session: Session, variable: Variable, isBare = false): Promise<Line[]> {
  const lines = [...valueLines(variable, isBare), ...(await pageLines(session, variable, true))];
  const path = variable.evaluateName;
  if (!path || !variable.kediCut) return lines;
  session.more = async () => valueLines(await session.evaluate(path, 'clipboard'), true);
  return [...lines, dim('Type "more" for the whole text.')];
}

/** A variable with all its levels, as far as a screenful or a few. */
export async function treeLines(session: Session, root: Variable): Promise<Line[]> {
  let budget = TREE_LINES;
  const visit = async (variable: Variable): Promise<Line[]> => {
    const lines = valueLines(variable);
    // Opening a property would run it.
    if (--budget <= 0 || variable.presentationHint?.lazy || (variable !== root && variable.type === MODEL_CALL_TYPE))
      return lines;
    let shown = 0;
    for (const row of await rowsOf(session.target.client, variable, { count: budget })) {
      if (budget <= 0) break;
      lines.push(...(await visit(row)).map(indented));
      shown++;
    }
    return shown < sizeOf(variable) ? [...lines, indented(dim(`... ${sizeOf(variable) - shown} more`))] : lines;
  };
  return visit(root);
}
