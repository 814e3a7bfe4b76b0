// Attaching by pid, memory and instructions, under real gdb and lldb-dap.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { lines, Project } from '../support';
import { ensureEditor } from './support/install';

const PATIENT = { timeoutMs: 120_000 };
const SECRET = 'hush-of-the-process-1';

const LONG_SECRET = Array.from({ length: 6000 }, (_, at) => at.toString(36)).join('');

const C = lines(
  '#include <stdio.h>',
  '#include <stdlib.h>',
  '#include <string.h>',
  '#include <unistd.h>',
  '#include <sys/mman.h>',
  '#include <sys/prctl.h>',
  'int total = 7; char copy[32], *pages, *across, *last, *big;',
  'int twice(int n) { return 2 * n; }',
  'int main(void) {',
  '  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);',
  '  pages = mmap(0, 4 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;',
  '  munmap(pages - 4096, 4096); munmap(pages + 8192, 4096);',
  '  strcpy(copy, getenv("SHOP_API_KEY")); strcpy(pages, copy); strcpy(across = pages + 4090, copy);',
  '  memcpy(last = pages + 8188, "tail", 4);',
  '  big = getenv("BIG_API_KEY"); write(1, "ready", 5);',
  '  while (getchar() != EOF) { printf("%d\\n", twice(total)); fflush(stdout); }',
  '}',
);

test.each([
  ['gdb', undefined],
  ['lldb', 'lldb-dap'],
] as const)('%s attaches by pid, shows masked memory and code, and leaves the process running', async (name, type) => {
  const PATH = join(ensureEditor(name), 'bin') + delimiter + process.env.PATH;
  const project = new Project({ 'shop.c': C });
  execFileSync('gcc', ['-g', '-o', 'shop', 'shop.c'], { cwd: project.dir });
  const shop = spawn(project.path('shop'), { env: { SHOP_API_KEY: SECRET, BIG_API_KEY: LONG_SECRET } });
  onTestFinished(() => void shop.kill('SIGKILL'));
  await once(shop.stdout, 'data');
  const { debug, refusal, pid: server } = await connectAgent(project, { PATH });
  const read = (address: string, more = {}) => debug('read_memory', { address, ...more, ...PATIENT });

  expect(await refusal('attach', { pid: server })).toContain('is this server');
  expect(await debug('attach', { pid: shop.pid, type, ...PATIENT })).toMatch(/stopped \((?!exception)/);
  expect(await debug('sessions')).toContain(`attached to process ${shop.pid}`);

  expect(await read('&total', { count: 4 })).toMatch(/^0x\w+ {2}07 00 00 00 +\.{4}$/);
  expect(await read('last')).toMatch(/74 61 69 6c +tail\nWhat follows these 4 bytes cannot be read/);
  expect(await read('&copy', { start: 19, count: 4 })).toMatch(/ \*\* \*\* 00 00 +\*\*\.\.\n/);
  for (const address of ['pages', 'pages + 3', 'across', 'across + 10', `big + ${LONG_SECRET.length - 3}`]) {
    expect(await read(address, { count: 3 })).toMatch(/ \*\* \*\* \*\* +\*\*\*\n/);
  }
  expect(await refusal('read_memory', { address: '0x0' })).toMatch(/memory/i);
  expect(await refusal('custom_request', { command: 'readMemory' })).toContain('read_memory');
  const array = await debug('evaluate', { expression: 'copy', ...PATIENT });
  expect(array).toContain('<redacted>');
  expect(array).not.toMatch(/'h'|hush/);
  expect(await debug('disassemble', { address: 'across', count: 2 })).toMatch(/^( +0x\w+ +<redacted>\n?){2}$/);

  const prefix = name === 'lldb' ? '`' : '';
  const command = (code: string) => debug('execute', { code: prefix + code, ...PATIENT });
  for (const code of ['x/21xb pages', 'x/2gx across', 'x/4cb across+10', 'x/2dw big+15000']) {
    expect(await command(code)).toMatch(/^result = (0x\w+:(\\t| )<redacted>\\n)+$/m);
  }
  expect(await command('x/4xb last')).toMatch(/0x74.*0x61.*0x69.*0x6c/);
  const repl = { expression: `${prefix}x/8xb pages`, context: 'repl' };
  expect(await debug('custom_request', { command: 'evaluate', arguments: repl })).toMatch(/:(\\t| )<redacted>/);
  expect(await debug('evaluate', { expression: 'pages + 5' })).toContain('"<redacted>"');

  const code = await debug('disassemble', { address: '&twice', count: 4, ...PATIENT });
  expect(code).toContain('shop.c:8');
  const third = /0x\w+/.exec(code.split('\n')[2]!)![0];
  expect(await debug('set_instruction_breakpoints', { addresses: [third] })).toContain(`instruction ${third}`);
  expect(await refusal('write_memory', { address: '&total', value: '2' })).toContain('bytes in hex');
  expect(await debug('write_memory', { address: '&total', value: '15 00' })).toContain('Wrote 2 of 2 bytes');
  shop.stdin.write('x');
  expect(await debug('continue', PATIENT)).toContain('in twice');
  expect(await debug('disassemble', { count: 1 })).toContain(`> ${third}`);

  const printed = once(shop.stdout, 'data');
  expect(await debug('terminate', PATIENT)).toContain('detached');
  expect(String(await printed)).toBe('42\n');

  const exited = once(shop, 'exit');
  await debug('attach', { pid: shop.pid, type, ...PATIENT });
  expect(await debug('terminate', { kill: true, ...PATIENT })).toContain('terminated');
  expect(await exited).toEqual([null, 'SIGKILL']);
});
