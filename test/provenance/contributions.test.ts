/** Random programs, run a second time by an interpreter that hands each value's causes along with it. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debugToStop, lines } from '../support';
import { why } from './support';

const GLOBALS = ['a', 'b', 'c', 'd'];

interface Sum {
  names: string[];
  constant: number;
  call?: [Sum, Sum];
}

type Statement =
  | { kind: ':=' | '+=' | 'fence'; name: string; value: Sum }
  | { kind: 'if'; value: Sum; body: Statement[]; otherwise: Statement[] }
  | { kind: 'loop'; value: Sum; body: Statement[] };

const sums = (names: string[]) =>
  fc.record({ names: fc.subarray(names, { maxLength: 2 }), constant: fc.integer({ min: 1, max: 9 }) });

function blocks(names: string[], targets: string[], mayCall: boolean, depth: number): fc.Arbitrary<Statement[]> {
  const plain = sums(names);
  const withCall = fc.tuple(plain, plain, plain).map(([sum, ...call]): Sum => ({ ...sum, call }));
  const value = mayCall ? fc.oneof(plain, plain, withCall) : plain;
  const kind = fc.constantFrom(':=', '+=', 'fence');
  const kinds: fc.Arbitrary<Statement>[] = [fc.record({ kind, name: fc.constantFrom(...targets), value })];
  if (depth > 0) {
    const body = blocks(names, targets, mayCall, depth - 1);
    const loopBody = blocks([...new Set([...names, 'n'])], targets, mayCall, depth - 1);
    kinds.push(
      kinds[0],
      fc.record({ kind: fc.constant('if'), value, body, otherwise: body }),
      fc.record({ kind: fc.constant('loop'), value: plain, body: loopBody }),
    );
  }
  return fc.array(fc.oneof(...kinds), { minLength: 1, maxLength: depth + 2 });
}

const programs = fc.record({
  procedure: blocks(['p', 'q', 'r', 'a'], ['p', 'r'], false, 1),
  result: sums(['p', 'q', 'r']),
  main: blocks(GLOBALS, GLOBALS, true, 2),
});
type Program = typeof programs extends fc.Arbitrary<infer Value> ? Value : never;

const code = ({ names, constant, call }: Sum): string =>
  [...names, constant, ...(call ? [`f(${code(call[0])}, ${code(call[1])})`] : [])].join(' + ');

function written({ procedure, result, main }: Program) {
  const rows: string[] = [];
  const lineOf = new Map<object | string, number>();
  const write = (block: Statement[], indent: string): void => {
    for (const each of block) {
      const add = (...added: string[]) => rows.push(...added.map((row) => indent + row));
      const value = code(each.value);
      lineOf.set(each, rows.length + 1);
      if (each.kind === ':=') add(`[${each.name}] := \`${value}\``);
      if (each.kind === '+=') add(`\`${each.name} += ${value}\``);
      if (each.kind === 'fence') add('```', 'unused = a + 1  # b', `kept = ${value}`, `${each.name} += kept`, '```');
      if (each.kind === 'if') add(`> if: \`(${value}) % 2 == 0\`:`);
      if (each.kind === 'loop') add(`> loop [n]: \`range((${value}) % 3)\`:`);
      if ('body' in each) write(each.body, `${indent}  `);
      if (each.kind !== 'if') continue;
      add('> else:');
      write(each.otherwise, `${indent}  `);
    }
  };
  for (const [at, name] of GLOBALS.entries()) lineOf.set(name, rows.push(`[${name}: int] = \`${at}\``));
  lineOf.set('r', rows.push('@f(p: int, q: int) -> int:', '  [r: int] = `0`'));
  write(procedure, '  ');
  lineOf.set(result, rows.push(`  = \`${code(result)}\``));
  write(main, '');
  return { lineOf, end: rows.push('> show: end'), source: lines(...rows) };
}

interface Fact {
  text: string;
  value: number;
  causes: Fact[];
}
type Variables = Record<string, { now: Fact }>;

function expected(program: Program, lineOf: Map<object | string, number>): Variables {
  const fact = (text: string, value: number, causes: Fact[]): Fact => ({ text, value, causes });
  const start = (name: string, value: number, control: Fact[]) => ({
    now: fact(`${lineOf.get(name)}: ${name} = ${value}`, value, control),
  });
  const globals = Object.fromEntries(GLOBALS.map((name, at) => [name, start(name, at, [])]));

  function evaluate({ names, constant, call }: Sum, variables: Variables, line: number, control: Fact[]): Fact {
    const causes = names.map((name) => variables[name].now);
    if (call) {
      const own: Variables = { ...globals, r: start('r', 0, control) };
      for (const [at, name] of ['p', 'q'].entries()) {
        const { value, causes: read } = evaluate(call[at], variables, line, control);
        own[name] = { now: fact(`${line}: ${name} of f() = ${value}`, value, [...read, ...control]) };
      }
      run(program.procedure, own, control);
      const { value, causes: read } = evaluate(program.result, own, 0, control);
      causes.push(fact(`${lineOf.get(program.result)}: f() returned ${value}`, value, [...read, ...control]));
    }
    return fact(
      '',
      causes.reduce((sum, { value }) => sum + value, constant),
      causes,
    );
  }

  function run(block: Statement[], variables: Variables, control: Fact[]): void {
    for (const each of block) {
      const line = lineOf.get(each)!;
      const isFence = each.kind === 'fence';
      const { value, causes: read } = evaluate(each.value, variables, isFence ? line + 2 : line, control);
      const causes = [...read, ...control];
      if (each.kind === 'if') {
        const holds = value % 2 === 0;
        const decision = fact(`${line}: condition = ${holds ? 'True' : 'False'}`, 0, causes);
        run(holds ? each.body : each.otherwise, variables, [decision]);
      } else if (each.kind === 'loop') {
        for (let n = 0; n < value % 3; n++) {
          const now = fact(`${line}: n = ${n}`, n, causes);
          run(each.body, { ...variables, n: { now } }, [now]);
        }
      } else {
        const variable = variables[each.name];
        const before = each.kind === ':=' ? [] : [variable.now];
        const sum = value + (before[0]?.value ?? 0);
        variable.now = fact(`${isFence ? line + 3 : line}: ${each.name} = ${sum}`, sum, [...causes, ...before]);
      }
    }
  }
  run(program.main, globals, []);
  return globals;
}

test('the links are all that contributed, and nothing else', { timeout: 120_000 }, async () => {
  const property = fc.asyncProperty(programs, async (program) => {
    const { source, lineOf, end } = written(program);
    const { session } = await debugToStop(source, { breakpoints: { 'main.kedi': [end] } });
    for (const [name, { now }] of Object.entries(expected(program, lineOf))) {
      const facts = new Set([now]);
      for (const { causes } of facts) for (const cause of causes) facts.add(cause);
      const links = await why(session, { expression: name, count: 1000 });
      expect(links[0], source).toBe(now.text);
      expect(links.sort(), source).toEqual([...facts].map(({ text }) => text).sort());
    }
    await session.close();
  });
  await fc.assert(property, { seed: 19, numRuns: 15, endOnFailure: true });
});
