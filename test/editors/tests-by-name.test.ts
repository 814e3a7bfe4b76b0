// A launch by a test's name, with the real go, cargo, Node, vitest and jest.
import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { install } from '../../scripts/conda';
import { connectAgent } from '../mcp/support';
import { type Files, lines, ROOT } from '../support';
import { EDITORS_CACHE, ensureEditor } from './support/install';

const PATIENT = { timeoutMs: 55_000 };

async function agentWith(tools: Parameters<typeof ensureEditor>[0][], files: Files, env = {}) {
  const PATH = [...tools.map((tool) => join(ensureEditor(tool), 'bin')), process.env.PATH].join(delimiter);
  const agent = await connectAgent(files, { PATH, ...env });
  const untilHalted = async (action: string, fields = {}): Promise<string> => {
    const reply = await agent.debug(action, { ...fields, ...PATIENT });
    return reply.includes('is still running') ? untilHalted('status') : reply;
  };
  return {
    project: agent.project,
    launch: (name: string, fields = {}) => untilHalted('launch', { test: name, ...fields }),
    refused: (name: string) => agent.refusal('launch', { test: name, ...PATIENT }),
    async expectEnd(output: RegExp) {
      expect(await untilHalted('continue')).toMatch(/^Session s\d+ ended/);
      await expect.poll(() => agent.debug('output'), { timeout: PATIENT.timeoutMs }).toMatch(output);
    },
  };
}

test('go test: a test, and one row of a table', async () => {
  const { launch, refused, expectEnd } = await agentWith(
    ['delve'],
    {
      'shop/go.mod': lines('module shop', 'go 1.26'),
      'shop/cart/cart_test.go': lines(
        'package cart',
        'import "testing"',
        'func TestSumAgain(t *testing.T) { panic("not this one") }',
        'func TestSum(t *testing.T) {',
        '\t// Neither this line nor the next has code.',
        '\tconst want = 3',
        '\tnames := []string{"full", "empty cart"}',
        '\tfor _, name := range names {',
        '\t\tt.Run(name, func(t *testing.T) {',
        '\t\t\tt.Error(name, want)',
        '\t\t})',
        '\t}',
        '}',
      ),
    },
    { GOCACHE: join(EDITORS_CACHE, 'go-build'), GOPROXY: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' },
  );
  expect(await launch('TestSum')).toContain('cart.TestSum at shop/cart/cart_test.go:7');
  await expectEnd(/FAIL: TestSum\/full/);
  expect(await launch('TestSum/empty_cart')).toMatch(/cart_test\.go:10[^]*"empty cart"/);
  expect(await launch('TestSum/absent')).toMatch(/^Session s\d+ ended/);
  await expectEnd(/no tests to run/);
  expect(await refused('TestSu')).toContain('No test matches "TestSu"');
});

test.each(['gdb', 'lldb'] as const)('cargo test, under %s: a unit test and one of tests/', async (native) => {
  const type = native === 'gdb' ? undefined : 'lldb-dap';
  const { launch, refused, expectEnd } = await agentWith(['rust', native], {
    'Cargo.toml': lines('[package]', 'name = "my-shop"', 'version = "0.1.0"', 'edition = "2021"'),
    'src/lib.rs': lines(
      '#[cfg(test)]',
      'mod tests {',
      '    #[test]',
      '    fn sums() {',
      '        let total = 1 + 2;',
      '        assert_eq!(total, 4);',
      '    }',
      '    #[test]',
      '    fn sums_again() {}',
      '}',
    ),
    'tests/whole.rs': lines('#[test]', 'fn pays() {', '    assert!(std::fs::exists("Cargo.toml").unwrap());', '}'),
  });
  expect(await launch('tests::sums', { type })).toMatch(/sums.* at src\/lib\.rs:5/);
  await expectEnd(/0 passed; 1 failed/);
  expect(await launch('pays', { type })).toMatch(/pays.* at tests\/whole\.rs:3/);
  await expectEnd(/1 passed/);
  expect(await refused('tests::sum')).toContain('No test matches');
});

const cartTests = (imports: string): string =>
  lines(
    imports,
    "describe('cart', () => {",
    "  it('sums (all) prices', () => {",
    '    // No code.',
    '    const total = 1 + 2;',
    "    throw new Error('total ' + total);",
    '  });',
    "  it('sums (all) prices again', () => { throw new Error('not this one'); });",
    '  for (const n of [1, 2]) it(`holds ${n}`, () => { console.log(n); });',
    '});',
    "describe('till', () => it('sums (all) prices', () => {}));",
  );

test('node --test', async () => {
  const { launch, refused, expectEnd } = await agentWith(['code-server'], {
    'cart.test.mjs': cartTests("import { describe, it } from 'node:test';"),
  });
  expect(await launch('cart sums (all) prices')).toContain('at cart.test.mjs:5');
  await expectEnd(/total 3[^]*fail 1/);
  expect(await launch('holds 2')).toMatch(/at cart\.test\.mjs:9[^]*#1 Test\./);
  await expectEnd(/pass 1/);
  expect(await refused('sums (all) prices')).toMatch(/2 tests match[^]*cart > sums[^]*till > sums/);
  expect(await refused('sums')).toContain('No test matches "sums"');
});

test('vitest, in TypeScript', async () => {
  const { project, launch, expectEnd } = await agentWith(['code-server'], {
    'package.json': '{}',
    'cart.test.ts': cartTests("import { describe, it } from 'vitest'; type Total = number;"),
  });
  symlinkSync(join(ROOT, 'node_modules'), project.path('node_modules'));
  const stop = await launch('cart.test.ts > cart > sums (all) prices');
  expect(stop).toContain('at cart.test.ts:5');
  expect(stop).not.toContain('Assertion failed');
  await expectEnd(/1 failed \| 4 skipped/);
});

test('jest, which only package.json names', async () => {
  const folder = join(EDITORS_CACHE, 'jest');
  if (!existsSync(join(folder, 'node_modules/.package-lock.json')))
    install('npm', [
      'install',
      '--prefix',
      folder,
      '--prefer-offline',
      '--no-audit',
      '--ignore-scripts',
      '-E',
      'jest@30.2.0',
    ]);
  const { project, launch, expectEnd } = await agentWith(['code-server'], {
    'web/package.json': '{"devDependencies": {"jest": "30.2.0"}}',
    'web/cart.test.js': cartTests("test.each([1, 2])('pays %i', (n) => expect(n).toBe(1));"),
  });
  symlinkSync(join(folder, 'node_modules'), project.path('web/node_modules'));
  expect(await launch('cart › sums (all) prices')).toContain('at web/cart.test.js:5');
  await expectEnd(/1 failed, 6 skipped/);
  expect(await launch('pays 2')).toMatch(/at web\/cart\.test\.js:1[^]*n.* = 2/);
});
