/** A name under the pointer means what it means on its own line, whichever frame is selected. */
import { lineOwners } from '../../../grammar/line-owners';
import { notRunningThere } from '../../failures';
import { isPythonFile } from '../../launch/paths';
import type { Frame } from './stop-view';

const TOP_LEVEL = -1;

export interface Hover {
  expression: string;
  path: string;
  /** Of the file, as the run loaded it. */
  text: string | undefined;
  line: number;
  column: number | undefined;
}

/** The nearest frame that runs the hovered line's procedure: the selected one, then its callers, then its callees. */
export function frameUnder(selected: Frame, hover: Hover): Frame {
  const lines = hover.text?.split(/\r?\n/) ?? [];
  const owned = lineOwners(lines, isPythonFile(hover.path));
  const ownerAt = (index: number, countsHeader = true): number | undefined =>
    countsHeader && owned[index]?.isHeader ? index : owned[index]?.owner;
  const [owner, ...others] = new Set(hoveredLines(lines, hover).map((index) => ownerAt(index)));
  if (owner === undefined || others.length > 0) throw notRunningThere(hover.expression);

  const { frames } = selected.view;
  const at = Math.max(0, frames.indexOf(selected));
  const inFile = [...frames.slice(at), ...frames.slice(0, at).reverse()].filter(({ path }) => path === hover.path);
  // A frame at a header is the one that defines the procedure, unless it is a tool's that is about to start.
  const runs = ({ line, name }: Frame): boolean => ownerAt(line - 1, lines[line - 1]?.includes(`${name}(`)) === owner;
  const frame = inFile.find(runs) ?? (owner === TOP_LEVEL ? globalsOf(inFile) : undefined);
  if (!frame) throw notRunningThere(hover.expression);
  return frame;
}

/** The line itself, or after an edit has moved it, each that it may have been. */
function hoveredLines(lines: string[], { expression, line, column }: Hover): number[] {
  const [from, to] = column === undefined ? [0] : [column - 1 - expression.length, column - 1 + expression.length];
  const holdsIt = (index: number): boolean => lines[index]?.slice(Math.max(0, from), to).includes(expression) ?? false;
  return holdsIt(line - 1) ? [line - 1] : [...lines.keys()].filter(holdsIt);
}

/** The top level of a module that has finished loading. */
function globalsOf([frame]: Frame[]): Frame | undefined {
  return frame && { ...frame, scopes: frame.scopes.filter(({ kind }) => kind === 'globals') };
}
