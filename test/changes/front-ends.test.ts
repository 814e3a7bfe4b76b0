import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { CommandLine, lines, ModelServer, Pty } from '../support';

test('an agent runs code with an action of its own, which a launch can forbid', async () => {
  const { debug, refusal } = await connectAgent({
    'main.kedi': lines('[rows: list[int]] = `[1]`', '> show: `rows`'),
    '.vscode/launch.json': JSON.stringify({
      configurations: [{ name: 'look', type: 'kedi', request: 'launch', program: 'main.kedi', execute: false }],
    }),
  });
  await debug('launch', { program: 'main.kedi', breakpoints: '[{"lines": [2], "condition": null}]' });
  await refusal('evaluate', { expression: '!rows.clear()' });
  expect(await refusal('evaluate', { expression: 'rows.clear()' })).toContain('the action execute');
  expect(await debug('execute', { code: 'rows.append(2); print("hi"); len(rows)' })).toMatch(/^result = 2\n[^]*hi/);
  expect(await debug('set_variable', { name: 'rows[0]', value: 'rows[1] * 4' })).toBe('rows[0] = 8');
  expect(await refusal('execute', { code: 'while True: pass', timeoutMs: 50 })).toContain('cancelled');
  expect(await debug('continue')).toContain('[8, 2]');

  await debug('launch', { configuration: 'look', execute: true });
  expect(await refusal('execute', { code: '1' })).toContain('"execute" is false');
  const request = { command: 'evaluate', arguments: { expression: '!1', context: 'repl' } };
  expect(await refusal('custom_request', request)).toContain('"execute" is false');
});

const DEBUG = ['debug', 'main.kedi'];

test('in the terminal, ! runs Python, and still reaches a model call', async () => {
  const model = await ModelServer.start();
  const program = lines(
    '> model: openai:m',
    '[x: int] = `1`',
    '[d: Any] = `{}`',
    '[a] << Hello.',
    '> show: <x> <d> <a>',
  );
  const terminal = new CommandLine(program, DEBUG, { ...model.env, KEDI_PARALLEL: '0' });
  const commands = ['filter model_input on', 'c', '!x = 3', 'd["a = b"] = x + 1', '!x * 5', 'p !d.clear()', 'x <= 3'];
  terminal.process.stdin.end(lines(...commands, '!answer = "Hi"', 'c'));
  const { stdout } = await terminal.finished();
  expect(stdout).toMatch(/Set x in the debugger: 3\n[^]*int = 15\n[^]*\n3 {"a = b":4} Hi\n/);
  expect(model.requests).toEqual([]);
});

test.runIf(Pty.isAvailable)('Ctrl-C cancels a line, and the stop stays', async () => {
  const pty = new Pty(lines('> show: end'), DEBUG);
  await pty.waitFor('(kedi) ');
  pty.type('!import time; print(6 * 7); time.sleep(600)\r');
  await pty.waitFor('42');
  pty.type('\x03');
  await pty.waitFor('The line was cancelled.');
  pty.type('c\r');
  await pty.waitFor('exited with code 0');
});
