import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from '../../grammar/parse';

export const samples = Object.fromEntries(
  readdirSync(join(import.meta.dirname, 'programs')).map((name) => [
    name,
    readFileSync(join(import.meta.dirname, 'programs', name), 'utf8'),
  ]),
);

export function programOf(source: string, fileName = 'main.kedi') {
  const { program, diagnostics } = parse(source, fileName);
  expect(diagnostics).toEqual([]);
  return program;
}

export const statementsOf = (...lines: string[]) => programOf(lines.join('\n')).statements;

export const errorsOf = (source: string) =>
  parse(source, 'main.kedi').diagnostics.map(({ line, column, message }) => `${line}:${column} ${message}`);
