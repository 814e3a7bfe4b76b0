/** The programs that are measured. A comment such as `# breakpoint` at the end of a line marks it by name. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Extension = '.kedi' | '.py';

/** A name under `programs/`, the lines of a generated Kedi program, or what generates them in either language. */
export type Program = string | string[] | ((extension: Extension) => string[]);

export function storedFile(name: string): string {
  return join(import.meta.dirname, 'programs', name);
}

/** Gives `work` the program's path. A generated one is in a folder of its own, which goes afterwards. */
export async function withProgram<Result>(
  program: Program,
  extension: Extension,
  work: (path: string) => Promise<Result>,
): Promise<Result> {
  if (typeof program === 'string') return work(storedFile(program + extension));
  const scratch = mkdtempSync(join(tmpdir(), 'kedi-bench-'));
  try {
    const path = join(scratch, `main${extension}`);
    writeFileSync(path, (Array.isArray(program) ? program : program(extension)).join('\n'));
    return await work(path);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** From 1. */
export function markedLine(path: string, mark: string): number {
  const index = readFileSync(path, 'utf8')
    .split(/\r?\n/)
    .findIndex((text) => text.endsWith(`# ${mark}`));
  if (index < 0) throw new Error(`No line of ${path} is marked "${mark}".`);
  return index + 1;
}

/** Five lines for each of the procedures `scale0`, `scale1` and so on. */
export function manyProcedures(count: number, extension: Extension = '.kedi'): string[] {
  const procedure = (n: number): string[] =>
    extension === '.kedi'
      ? [
          `@scale${n}(amount: int) -> int:`,
          `  [total: int] = \`amount * ${n}\``,
          '  [note] = Scaled <amount> to <total>.',
          '  = `total`',
          '',
        ]
      : [
          `def scale${n}(amount: int) -> int:`,
          `    total = amount * ${n}`,
          '    note = f"Scaled {amount} to {total}."',
          '    return total',
          '',
        ];
  return Array.from({ length: count }, (_, n) => procedure(n)).flat();
}

function tourOfSize(procedures: number, items: number): Program {
  return (extension) =>
    readFileSync(storedFile(`tour${extension}`), 'utf8')
      .replace('tour(1_000)', `tour(${items})`)
      .split(/\r?\n/)
      .flatMap((line) => (line === '# more procedures' ? manyProcedures(procedures, extension) : line));
}

/** `programs/tour`, which has a place for every feature: with 10,000 more lines and a million items, and as it is. */
export const TOURS: [[string, Program], [string, Program]] = [
  ['large', tourOfSize(2000, 1_000_000)],
  ['small', tourOfSize(0, 1000)],
];

/** What Locals gains with each step from the tour's breakpoint. */
export const TOUR_STEPS = [
  ['first', '0'],
  ['second', '1'],
  ['few', '45'],
  ['spread', '44'],
  ['score', '89'],
] as const;
