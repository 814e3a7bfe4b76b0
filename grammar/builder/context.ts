import type { Line } from '../outline';
import { quote, type Reporter } from '../reporter';
import type { Identifier, Position, Setting } from '../tree';

/** What the builders of one file share. */
export class Context {
  readonly variableNames = new Set<string>();

  constructor(private readonly reporter: Reporter) {}

  /** Returns nothing, so that a builder can give up with `return context.refuse(...)`. */
  refuse(position: Position, message: string, hint: string): undefined {
    this.reporter.report(position, message, hint);
    return undefined;
  }

  /** Refuses a line that a block of this kind does not take, unless it already has an error. */
  misplaced(line: Line, message: string, hint: string): undefined {
    return line.form.kind === 'broken' ? undefined : this.refuse(line, message, hint);
  }

  /** The lines under a header, of which there must be at least one. */
  block(header: Line): Line[] {
    if (header.children.length === 0) this.misplaced(header, `'> ${header.word}:' has nothing in it.`, header.usage);
    return header.children;
  }

  /** The only entry of a block that must have exactly one, given what was built from its lines. */
  single<Entry extends Position>(header: Line, entries: Entry[], what: string): Entry | undefined {
    const [first, second] = entries;
    if (second) this.refuse(second, `'> ${header.word}:' takes only one ${what}.`, 'Remove it or merge the two.');
    return first;
  }

  name(value: Setting, line: Line): Identifier | undefined {
    const name =
      value.kind === 'raw' ? value.text : value.kind === 'python' && line.word === 'use' ? value.source.trim() : '';
    if (/^[A-Za-z_]\w*$/.test(name)) return { name, line: value.line, column: value.column };
    return this.refuse(value, 'Expected one name here.', `A name is ASCII letters, digits and '_'. ${line.usage}`);
  }

  /** Refuses each name that repeats an earlier one. */
  distinct(names: Identifier[], what: string): void {
    const seen = new Set<string>();
    for (const named of names) {
      if (seen.has(named.name))
        this.refuse(named, `The ${what} ${quote(named.name)} is repeated.`, 'Rename or remove one.');
      seen.add(named.name);
    }
  }
}

/** Reads the lines of one block in order, for forms that take the lines after them: rows, `else`, `map`, `process`. */
export class Siblings {
  private readonly lines: Iterator<Line>;
  private previous: Line | undefined;
  private taken: Line | undefined;
  private upcoming: Line | undefined;

  constructor(lines: Iterable<Line>) {
    this.lines = lines[Symbol.iterator]();
    this.take();
  }

  /** Whether the line before the one just taken has an error, and so may have been meant as anything. */
  get followsBroken(): boolean {
    return this.previous?.form.kind === 'broken';
  }

  take(): Line | undefined {
    this.previous = this.taken;
    this.taken = this.upcoming;
    const next = this.lines.next();
    this.upcoming = next.done ? undefined : next.value;
    return this.taken;
  }

  takeIf(wanted: (line: Line) => boolean): Line | undefined {
    return this.upcoming && wanted(this.upcoming) ? this.take() : undefined;
  }

  takeDirective(word: string): Line | undefined {
    return this.takeIf((line) => line.word === word);
  }
}

/** Builds each line that an earlier one has not taken, and keeps the results. */
export function collect<Node>(
  lines: Iterable<Line>,
  build: (line: Line, siblings: Siblings) => Node | undefined,
): Node[] {
  const siblings = new Siblings(lines);
  const nodes: Node[] = [];
  for (let line; (line = siblings.take());) {
    const node = build(line, siblings);
    if (node) nodes.push(node);
  }
  return nodes;
}
