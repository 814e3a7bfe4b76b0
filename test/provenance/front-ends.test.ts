import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { commandLine, lines, Project } from '../support';

const SOURCE = lines(
  '[total: int] = `0`',
  '> loop [n]: `range(1, 31)`:',
  '  `total += n`',
  '[share: float] = `1 / (total - 465)`',
);

test('the terminal follows links, and goes to them', async () => {
  const input = lines('continue', 'why total', 'more', 'why #3', 'history total', 'goto #2', 'print total', 'quit');
  const { stdout } = await commandLine(SOURCE, ['debug', 'main.kedi'], { input });
  expect(stdout).toContain(lines('#1   total = 465  from #2, #3', '     main.kedi:3  `total += n`', '#2   n = 30'));
  expect(stdout).toMatch(/^#40 /m);
  expect(stdout).toContain('#1   total = 435  from');
  expect(stdout).toContain('Type "more" for older values.');
  expect(stdout).toMatch(/^total: int = 435$/m);
});

test('an agent asks why in a trace', async () => {
  const project = new Project({ 'main.kedi': SOURCE });
  await commandLine(project, ['run', '--trace', 'run.keditrace', 'main.kedi']);
  const { debug } = await connectAgent(project);
  await debug('launch', { program: 'run.keditrace' });
  const [first, second] = (await debug('why', { expression: 'total', count: 3 })).split('\n');
  expect(first).toMatch(/^\[\d+] total = 465 \| .*main\.kedi:3 `total \+= n` \| from \[\d+], \[\d+]$/);
  const moment = Number(/\d+/.exec(second)![0]);
  expect(await debug('why', { moment })).toContain('n = 30');
  await debug('go_to', { moment });
  expect(await debug('evaluate', { expression: 'total' })).toContain('435');
  expect(await debug('history', { expression: 'total', count: 2 })).toMatch(/465.*\n.*435.*\n\[older values/);
});
