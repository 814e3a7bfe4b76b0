// Real Delve as a built-in row, and as the user's row that the docs give.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { type Files, lines, ROOT } from '../support';
import { expectAllGone } from '../support/processes';
import { EDITORS_CACHE, ensureEditor } from './support/install';

const PATIENT = { timeoutMs: 120_000 };
const ROWS = /```json\n(\[.*?)```/s.exec(readFileSync(join(ROOT, 'docs', 'coding-agents.md'), 'utf8'))![1];

const MODULE = {
  'shop/go.mod': lines('module shop', 'go 1.26'),
  'shop/prices/prices.go': lines('package prices', 'var All = []int{3, 4}'),
  'shop/main.go': lines(
    'package main',
    'import ("fmt"; "os"; "os/exec"; "shop/prices")',
    'func total(values []int) int {',
    '\tseen := os.Getenv("SHOP_API_KEY")',
    '\tsum := values[0] + values[1]',
    '\tfmt.Println("sum", sum, seen)',
    '\treturn sum',
    '}',
    'func main() {',
    '\tsleeper := exec.Command("sleep", "60")',
    '\tsleeper.Start()',
    '\tfmt.Print("pids ", os.Getpid(), os.Getppid(), sleeper.Process.Pid, "\\r\\n1%\\r2%")',
    '\ttotal(prices.All)',
    '}',
  ),
};

let prefix: string;
beforeAll(() => void (prefix = ensureEditor('delve')));

async function agentWithDelve(files: Files, rows = '[]') {
  const agent = await connectAgent(files, {
    PATH: join(prefix, 'bin') + delimiter + process.env.PATH,
    GOCACHE: join(EDITORS_CACHE, 'go-build'),
    GOPROXY: 'off',
    GOTOOLCHAIN: 'local',
    CGO_ENABLED: '0',
  });
  mkdirSync(join(agent.project.home, '.kedi'));
  writeFileSync(join(agent.project.home, '.kedi', 'debug-adapters.json'), rows);
  return agent;
}

const pidsIn = (reply: string): number[] => /pids (\d+) (\d+) (\d+)/.exec(reply)!.slice(1).map(Number);

test('a .go goes to Delve: it stops and steps, hides secrets, and leaves no process or binary', async () => {
  const { project, debug, refusal } = await agentWithDelve(MODULE);
  const launch = { program: 'shop/main.go', env: { SHOP_API_KEY: 'hush-launch-1' }, breakpoints: [{ lines: [13] }] };
  const first = await debug('launch', { ...launch, ...PATIENT });
  expect(first).toContain('stopped (breakpoint) in main.main at shop/main.go:13');
  expect(first).toContain('> 13 | \ttotal(prices.All)');
  expect(first).toContain('\r\n1%\r2%');

  expect(await debug('step_in')).toContain('in main.total at shop/main.go:3');
  await debug('set_breakpoints', { breakpoints: [{ line: 6, condition: 'sum == 7' }] });
  const inside = await debug('continue');
  expect(inside).toContain('sum = 7');
  expect(inside).toContain('seen: string = "<redacted>"');
  expect(await debug('set_variable', { name: 'sum', value: '8' })).toContain('8');
  expect(await debug('next')).toContain('sum 8 [REDACTED]');
  expect(await debug('evaluate', { expression: 'values[1] * 2' })).toContain('= 8');
  expect(await refusal('evaluate', { expression: 'absent' })).toContain('could not find symbol value for absent');
  expect(await debug('step_out')).toContain('in main.main');

  await debug('terminate');
  await expectAllGone(pidsIn(first));
  expect(readdirSync(project.path('shop')).sort()).toEqual(['go.mod', 'main.go', 'prices']);
});

test("a launch.json entry for a package stops on entry, a compiler's error is told, and Delve ends with the server", async () => {
  const entry = { name: 'Shop', type: 'go', request: 'launch', mode: 'auto', program: '${workspaceFolder}/shop' };
  const { client, debug, refusal } = await agentWithDelve(
    {
      ...MODULE,
      'broken/main.go': lines('package main', 'func main() { absent() }'),
      '.vscode/launch.json': JSON.stringify({ configurations: [entry] }),
    },
    ROWS,
  );
  expect(await refusal('launch', { program: 'broken/main.go', ...PATIENT })).toContain('undefined: absent');

  expect(await debug('launch', { configuration: 'Shop', ...PATIENT })).toContain('stopped (entry)');
  await debug('set_function_breakpoints', { functions: ['main.total'] });
  const stop = await debug('continue');
  expect(stop).toContain('in main.total');
  await client.close();
  await expectAllGone(pidsIn(stop));
});
