/**
 * Lexer, parser and builder pass a file along one top-level statement at a time. Its tokens and its outline are several
 * times the size of its tree, and this way they are freed while that is still cheap.
 */
import type { IToken } from 'chevrotain';
import { buildBody, buildProgram, type Tree } from './builder/program';
import { tokenize } from './lexer/lexer';
import { Fence, Inline, TypeDefinition } from './lexer/tokens';
import type { Line } from './outline';
import { KediParser } from './parser/parser';
import { Reporter } from './reporter';
import type { Diagnostic, Program } from './tree';

let parser: KediParser | undefined;

export interface Parsed {
  program: Program;
  diagnostics: Diagnostic[];
  tokenCount: number;
}

/**
 * Parses one file and applies the static checks. `fileName` is its base name. With any diagnostic, the program lacks
 * the lines in error and must not run.
 */
export function parse(text: string, fileName: string): Parsed {
  return parseWith(text, (lines, reporter) => buildProgram(lines, fileName, reporter));
}

/** Parses the body of a procedure without its header. The program's statements are those of the body. */
export function parseBody(text: string): Parsed {
  return parseWith(text, buildBody);
}

function parseWith(text: string, build: (lines: Iterable<Line>, reporter: Reporter) => Tree): Parsed {
  const reporter = new Reporter();
  const source = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  let tokenCount = 0;
  let usesPython = false;
  function* batches(): Generator<IToken[]> {
    for (const tokens of isReadable(source, reporter) ? tokenize(source, reporter) : []) {
      tokenCount += tokens.length;
      usesPython ||= tokens.some(needsPython);
      yield tokens;
    }
  }
  parser ??= new KediParser();
  const tree = build(parser.outline(batches(), reporter), reporter);
  return { program: { ...tree, usesPython }, diagnostics: reporter.diagnostics(), tokenCount };
}

function needsPython({ tokenType }: IToken): boolean {
  return tokenType === Inline || tokenType === Fence || tokenType === TypeDefinition;
}

/** A file saved in the wrong way gets one error that names the cause. Editors differ on whether a lone CR ends a line. */
function isReadable(source: string, reporter: Reporter): boolean {
  const offset = source.search(/[\0\r]/);
  if (offset < 0) return true;
  const lines = source.slice(0, offset).split('\n');
  const position = { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  if (source.includes('\0')) {
    reporter.report(
      position,
      'The file holds NUL characters, as UTF-16 and binary files do.',
      'Save it as UTF-8 text.',
    );
  } else {
    reporter.report(
      position,
      'A carriage return stands without a line feed.',
      'Save the file with LF or CRLF line ends.',
    );
  }
  return false;
}
