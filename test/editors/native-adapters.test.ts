// Real gdb and lldb-dap, as built-in rows, on a C and a Rust program.
import { execFileSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { lines, Project } from '../support';
import { expectAllGone } from '../support/processes';
import { ensureEditor } from './support/install';

const PATIENT = { timeoutMs: 120_000 };

const C = lines(
  '#include <stdio.h>',
  '#include <stdlib.h>',
  '#include <unistd.h>',
  'int total(int a, int b) {',
  '  const char *seen = getenv("SHOP_API_KEY");',
  '  int sum = a + b;',
  '  printf("süm %d %s %s\\n", sum, seen, getenv("INHERITED")); fflush(stdout);',
  '  return sum;',
  '}',
  'int main(int argc, char **argv) {',
  '  int self = getpid(), parent = getppid(), child = fork();',
  '  if (!child) { setsid(); execlp("sleep", "sleep", "600", NULL); }',
  '  return total(3, 4) + (argv[1][1] == 32);',
  '}',
);

const RUST = lines(
  'fn total(values: &[i32]) -> i32 {',
  '    let sum = values[0] + values[1];',
  '    sum * 2',
  '}',
  'fn main() {',
  '    let pid = std::process::id();',
  '    let result = total(&[3, 4]);',
  '    std::process::exit(result + (pid == 0) as i32);',
  '}',
);

const numbersIn = (reply: string, ...names: string[]): number[] =>
  names.map((name) => Number(new RegExp(`${name}(?:: [\\w ]+)? = (\\d+)`).exec(reply)![1]));

describe.each([
  { id: 'gdb', installed: 'gdb' },
  { id: 'lldb-dap', installed: 'lldb' },
] as const)('$id', ({ id, installed }) => {
  let bin: string;
  let rustc: string;
  beforeAll(() => {
    bin = join(ensureEditor(installed), 'bin');
    rustc = join(ensureEditor('rust'), 'bin', 'rustc');
  });
  // gdb is the first choice for a native executable, and this machine may have one of its own.
  const type = id === 'gdb' ? undefined : id;
  const agentIn = (project: Project) =>
    connectAgent(project, { PATH: bin + delimiter + process.env.PATH, INHERITED: 'kept' });

  test('a C program stops and steps, hides secrets, and leaves no process', async () => {
    const project = new Project({ 'my shop/é.c': C });
    execFileSync('gcc', ['-g', '-o', 'shop', 'é.c'], { cwd: project.path('my shop') });
    const { debug } = await agentIn(project);
    expect(await debug('adapters', PATIENT)).toContain(`${id} (native executables): ${join(bin, id)}`);
    const launch = { program: 'my shop/shop', type, args: ['a b'], env: { SHOP_API_KEY: 'hush-launch-1' }, ...PATIENT };
    const at = (line: number) => ({ breakpoints: [{ path: 'my shop/é.c', line }] });

    const first = await debug('launch', { ...launch, ...at(13) });
    expect(first).toMatch(/stopped \(breakpoint.* in main at my shop\/é\.c:13/);
    expect(first).toContain('> 13 |   return total(3, 4)');
    expect(first).toContain('argc = 2');
    expect(await debug('step_in', PATIENT)).toContain('in total at my shop/é.c:5');
    await debug('set_breakpoints', at(7));
    const inside = await debug('continue', PATIENT);
    expect(inside).toMatch(/sum(: int)? = 7/);
    expect(inside).toMatch(/seen.*"<redacted>"/);
    expect(await debug('evaluate', { expression: 'a * b' })).toContain('= 12');
    await debug('set_variable', { name: 'sum', value: '8' });
    await debug('next', PATIENT);
    await expect.poll(() => debug('output', { start: 0 }), { timeout: 60_000 }).toContain('süm 8 [REDACTED] kept');
    await debug('terminate');
    await expectAllGone(numbersIn(first, 'self', 'parent', 'child'));

    expect(await debug('launch', launch)).toContain(id === 'gdb' ? 'in main' : 'stopped (entry)');
    expect(await debug('continue', PATIENT)).toContain('code 8');
  });

  test('a Rust program stops in a function, and ends with the server', async () => {
    const project = new Project({ 'shop.rs': RUST });
    execFileSync(rustc, ['-g', '-C', 'linker=gcc', 'shop.rs'], { cwd: project.dir });
    const { client, debug } = await agentIn(project);
    const breakpoints = [{ path: 'shop.rs', lines: [3, 7] }];
    const first = await debug('launch', { program: 'shop', type, breakpoints, ...PATIENT });
    expect(first).toContain('at shop.rs:7');
    const inside = await debug('continue', PATIENT);
    expect(inside).toMatch(/in shop::total.* at shop\.rs:3/);
    expect(inside).toMatch(/sum(: \w+)? = 7/);
    await client.close();
    await expectAllGone(numbersIn(first, 'pid'));
  });
});
