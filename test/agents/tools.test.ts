import { expect, test } from 'vitest';
import { ask, calls, DONE, FENCE, procedure, toolResults } from '../support';

test('a tool is described by its signature and docstring, for procedures and Python functions alike', async () => {
  const outcome = await ask(
    [
      FENCE,
      'from kedi import tool',
      '@tool(risk="read_only")',
      'async def add(a: int, b: int = 1) -> int:',
      '    """Adds.',
      '',
      '    :param a: The first.',
      '    :returns: The sum.',
      '    """',
      '    return a + b',
      FENCE,
      '~Port(name, depth: float)',
      '@tide(port: Port, days: int = `2`) -> list[Port]:',
      '  ###',
      '  Gives tides.',
      '',
      '  Args:',
      '    days: How far',
      '      ahead.',
      '  Returns:',
      '    Ports.',
      '  ###',
      '  > tool:',
      '    risk: read_only',
      '  = `[port] * days`',
      '> use:',
      '  tide',
      '  `add`',
      '> instructions: Be brief.',
      '>> go',
    ],
    [calls('tide', { port: { name: 'Dover', depth: 3 } }), calls('add', { a: 4 }), DONE],
  );
  expect(outcome.bodies[0].tools.map((tool) => tool.function)).toMatchObject([
    {
      name: 'tide',
      description: 'Gives tides.\n\nReturns list[Port].',
      parameters: { required: ['port'], properties: { days: { type: 'integer', description: 'How far ahead.' } } },
    },
    {
      name: 'add',
      description: 'Adds.\n\nReturns int.',
      parameters: { properties: { a: { description: 'The first.' } } },
    },
  ]);
  expect(outcome.systems[0]).toMatch(/^Be brief\.\n\nPrefer the facts/);
  expect(toolResults(outcome)).toEqual(['[{"name":"Dover","depth":3.0},{"name":"Dover","depth":3.0}]', '5']);
});

test('an inner tool hides an outer one, and calls inside a tool use its own record', async () => {
  const outcome = await ask(
    [
      ...procedure('look()', 'risk: read_only'),
      '  = outer',
      '@inner():',
      ...procedure('look()', 'risk: read_only').map((line) => `  ${line}`),
      '    [seen] << nested question',
      '    = <seen>',
      '  > use: look',
      '  [reply] << go',
      '  = <reply>',
      '= <inner()>',
    ],
    [calls('look'), { expect: ['nested question'], text: 'inner' }, DONE],
    { KEDI_PARALLEL: '2' },
  );
  expect([outcome.stdout, toolResults(outcome), outcome.bodies[1].tools]).toEqual(['done\n', ['inner'], undefined]);
});

test('the model is told of strict argument errors and unknown tools, until a fourth failure in a row', async () => {
  const wrong = calls('half', { n: '4' });
  const outcome = await ask(
    [...procedure('half(n: int) -> int', 'risk: read_only'), '  = `{4: 2}[n]`', '> use: half', '>> go'],
    [
      calls('halve'),
      wrong,
      calls('half', { n: 4 }),
      calls('half', { n: 5 }),
      calls('half', { n: 4, x: 1 }),
      wrong,
      wrong,
    ],
  );
  expect(toolResults(outcome)).toEqual(
    [/no tool halve/, /valid integer/, /^2$/, /^KeyError: 5$/, /Extra inputs/, /valid integer/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
  expect(outcome.stderr).toContain('half failed 4 times in a row');
});

test('a body is retried on fresh arguments for the listed errors only, and each attempt is charged', async () => {
  const { stdout, stderr, bodies } = await ask(
    [
      ...procedure('flaky(xs: list[int], error)', 'risk: read_only', 'retries: 2', 'retry_on:', '  OSError'),
      '  `xs.append(0); print(error, xs)`',
      '  `raise {"os": TimeoutError, "value": ValueError}[error]("x" * 700)`',
      '> use: flaky',
      '> budget:',
      '  tool_attempt_limit: 5',
      '>> go',
    ],
    ['os', 'value', 'os'].map((error) => calls('flaky', { xs: [1], error })),
  );
  expect(stdout).toBe('os [1, 0]\n'.repeat(3) + 'value [1, 0]\nos [1, 0]\n');
  expect(toolResults({ bodies })[0]).toBe(`TimeoutError: ${'x'.repeat(600)}`);
  expect(stderr).toContain('RunBudgetExceeded');
});

test('a call ends after 50 requests', async () => {
  const { bodies, stderr } = await ask(
    [...procedure('again()', 'risk: read_only'), '  = more', '> use: again', '>> go'],
    Array(60).fill(calls('again')),
  );
  expect([bodies.length, stderr]).toEqual([50, expect.stringContaining('after 50 requests')]);
});

test('budgets follow the running nesting, count retries, and only narrow', async () => {
  const { stdout, bodies } = await ask(
    [
      '@spend():',
      '  > budget:',
      '    request_limit: 9',
      '  >> go',
      '> budget:',
      '  request_limit: 3',
      FENCE,
      'from kedi import RunBudgetExceeded',
      'try:',
      '    for _ in range(3): spend()',
      'except RunBudgetExceeded as error:',
      '    print(error.dimension, error.limit, error.consumed, error.scope_depth)',
      FENCE,
    ],
    [{ status: 500 }, DONE, DONE, DONE],
  );
  expect([stdout, bodies.length]).toEqual(['request 3 3 0\n', 3]);
});
