import { expect, test } from 'vitest';
import { ACTIONS } from '../../src/mcp/actions/table';
import { parseInput } from '../../src/mcp/input';
import { lines } from '../support';
import { connectAgent } from './support';

const GUESSES: [action: string, fields: object, meant: string][] = [
  ['continue', { sessionId: 's1' }, 'session'],
  ['continue', { session_id: 's1' }, 'session'],
  ['continue', { timeout: 5 }, 'timeoutMs'],
  ['next', { thread_id: 1 }, 'threadId'],
  ['launch', { name: 'Main' }, 'configuration'],
  ['launch', { file: 'main.kedi' }, 'program'],
  ['launch', { program: 'main.kedi', stop_on_entry: false }, 'stopOnEntry'],
  ['launch', { program: 'main.kedi', line: 2 }, 'breakpoints'],
  ['scopes', { frameId: 0 }, 'frame'],
  ['variables', { variablesReference: 3 }, 'ref'],
  ['variables', { name: 'a' }, 'expression'],
  ['evaluate', { expresion: 'a' }, 'expression'],
  ['set_variable', { expression: 'a', value: '2' }, 'name'],
  ['source', { file: 'main.kedi' }, 'path'],
  ['source', { program: 'main.kedi' }, 'path'],
  ['model_calls', { id: 1 }, 'callId'],
  ['set_breakpoints', { path: 'main.kedi', lines: [2] }, 'breakpoints'],
  ['set_breakpoints', { breakpoints: [{ source: 'main.kedi', line: 2 }] }, 'path'],
  ['set_breakpoints', { breakpoints: [{ line: 2, hitCount: 2 }] }, 'hitCondition'],
  ['set_function_breakpoints', { breakpoints: [{ name: 'f' }] }, 'functions'],
  ['set_data_breakpoints', { name: 'a' }, 'watch'],
  ['custom_request', { command: 'threads', args: { a: 1 } }, 'arguments'],
];

test('a field that the action would not read is refused, with the one that was meant', async () => {
  const { debug, refusal } = await connectAgent({ 'main.kedi': lines('[a] = one', '[b] = two', '= <a> <b>') });
  await debug('launch', { program: 'main.kedi', breakpoints: [{ path: 'main.kedi', lines: [2] }] });
  for (const [action, fields, meant] of GUESSES) {
    expect(await refusal(action, fields)).toContain(`(did you mean "${meant}"?)`);
  }
  expect(await refusal('restart', { args: ['new'] })).toMatch(/^The action restart has no field "args"\. It takes /);
  expect(await refusal('attach', { host: 'localhost', port: 1 })).toContain('no field "host". It takes ');
  expect(await refusal('set_data_breakpoints', { watch: ['b'] })).toContain('It has no value in this frame');

  const blanks = { program: '', args: [], env: {}, ref: 0, kill: false, frame: null };
  expect(await debug('next', blanks)).toContain('main.kedi:3');
});

test('null stands for a field that is not used, and JSON text for a list or an object, in rows too', () => {
  const input = parseInput(ACTIONS, {
    action: 'launch',
    program: '7',
    cwd: null,
    stopOnEntry: 'false',
    args: '["a", "[1]"]',
    env: '{"GONE": null}',
    globals: '{"n": 1}',
    call: { procedure: 'f', arguments: null },
    breakpoints: '[{"path": null, "lines": "[3, 4]", "line": null, "condition": "true"}]',
    functions: '["total"]',
    filters: [{ name: 'model_input', condition: null }],
    watch: '[]',
  });
  expect(input).toEqual({
    action: 'launch',
    program: '7',
    stopOnEntry: false,
    breakpoints: [{ lines: [3, 4], condition: 'true' }],
    functions: [{ name: 'total' }],
    filters: [{ name: 'model_input' }],
    launchFields: { args: ['a', '[1]'], env: { GONE: null }, globals: { n: 1 }, call: { procedure: 'f' } },
  });
  for (const value of ['[1]', '{"a": 1}', 'null'])
    expect(parseInput(ACTIONS, { action: 'set_variable', name: 'x', value }).value).toBe(value);
  expect(() => parseInput(ACTIONS, { action: 'launch', args: '["a"' })).toThrow('args');
});
