/** Whether a breakpoint can stop where it was asked to. One that cannot is never moved or made unconditional. */
import { pythonFileLines } from '../../../grammar/python-file';
import { stoppableLines } from '../../../grammar/stoppable-lines';
import type { Position, Program } from '../../../grammar/tree';
import { isKediFile, isPythonFile } from '../../launch/paths';
import type { Sources } from '../../run/sources';

/** Gives the reason why a breakpoint cannot stop, or undefined if it can. Lines and columns count from 1. */
export type Verifier = (place: { line: number; column?: number }) => string | undefined;

/** The lines from `first` to `last` on which a breakpoint would be verified. */
export function linesThatStop(path: string, sources: Sources, first: number, last: number): number[] {
  if (!isSource(path, sources)) return [];
  const source = sources.peek(path);
  const lines = 'program' in source ? [...statementsOf(source).keys()] : [];
  return lines.filter((line) => line >= first && line <= last).sort((a, b) => a - b);
}

export function verifierFor(path: string, sources: Sources): Verifier {
  if (!sources.recorded) return verifierOfText(path, sources);
  const original = sources.recorded.counterpartOf(path);
  if (!original) return () => 'The trace holds no file of this name.';
  const verify = verifierOfText(original.path, sources);
  const differs = `This line differs from the one that ran; set the breakpoint in ${original.path}.`;
  return (place) => (original.isSameAt(place.line) ? verify(place) : differs);
}

function verifierOfText(path: string, sources: Sources): Verifier {
  if (!isSource(path, sources)) return () => 'Breakpoints can be set only in .kedi and .py files.';
  const source = sources.peek(path);
  if (source.kind === 'missing') return () => 'This file does not exist.';
  if (source.kind === 'invalid') {
    const [first] = source.diagnostics;
    return () => `This file has an error on line ${first?.line}: ${first?.message}`;
  }
  const statements = statementsOf(source);
  const lineCount = source.text.replace(/\n$/, '').split('\n').length;
  return ({ line, column = 1 }) => {
    const statement = statements.get(line);
    if (line < 1 || line > lineCount) return 'This line is outside the file.';
    if (!statement) return 'No statement starts on this line; put the breakpoint on the first line of one.';
    return column > statement.column ? 'A breakpoint cannot stop inside a statement; set it on the line.' : undefined;
  };
}

function isSource(path: string, sources: Sources): boolean {
  return isKediFile(path) || isPythonFile(path) || sources.isFrozen(path);
}

function statementsOf(source: { text: string; program: Program; isPython?: boolean }): Map<number, Position> {
  return source.isPython ? pythonFileLines(source.text, source.program) : stoppableLines(source.program);
}
