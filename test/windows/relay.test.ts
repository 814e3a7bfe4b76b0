import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { calls, DONE, lines, ModelServer, PYTHON, Session } from '../support';

/** With this variable the adapter takes its Node for an editor's, and the relay is started with no console at all. */
async function debugInTerminal(program: string, fields = {}) {
  const session = new Session(program, { inheritedEnv: { ELECTRON_RUN_AS_NODE: '1' } });
  let terminal!: ChildProcessWithoutNullStreams;
  let text = '';
  session.client.serve('runInTerminal', ({ args: [command, ...args], cwd, env }) => {
    expect(command).toBe(PYTHON);
    terminal = spawn(command!, args, { cwd, env: session.project.environment(env as Record<string, string>) });
    terminal.stdout.setEncoding('utf8').on('data', (more) => (text += more));
    return Promise.resolve({});
  });
  await session.launch({
    initialize: { supportsRunInTerminalRequest: true },
    console: 'integratedTerminal',
    ...fields,
  });
  onTestFinished(() => void terminal.kill());
  const closed = once(terminal, 'close');
  const shows = async (wanted: string): Promise<void> => {
    while (!text.includes(wanted) && !(await Promise.race([once(terminal.stdout, 'data').then(() => false), closed])));
    expect(text).toContain(wanted);
  };
  return { session, terminal, shows, closed };
}

test('input, an approval, output and the exit code pass through a relay that has no console', async () => {
  const model = await ModelServer.start(calls('burn', { what: 'logs' }), DONE);
  const program = lines(
    '@burn(what: str):',
    '  > show: burning',
    '  = warm',
    '[name] = `input("Name? ")`',
    '> show: Hello <name>.',
    '> use: burn',
    '>> go',
    '> show: <`__import__("sys").exit(int(input("Code? ")))`>',
  );
  const env = { ...model.env, KEDI_PARALLEL: '0' };
  const { terminal, shows, closed } = await debugInTerminal(program, { env, model: 'openai:m', filters: [] });
  await shows('Name? ');
  terminal.stdin.write('Ayşe\r\n');
  await shows('Hello Ayşe.');
  await shows('Allow it?');
  terminal.stdin.write('y\r\n');
  await shows('burning');
  await shows('Code? ');
  terminal.stdin.write('7\r\n');
  expect((await closed)[0]).toBe(7);
});

test('closing that terminal ends the program', async () => {
  const { session, terminal, shows } = await debugInTerminal(
    lines('> show: waiting', '`__import__("time").sleep(600)`'),
  );
  await shows('waiting');
  terminal.kill();
  expect(await session.stoppedOrEnded()).toBeUndefined();
});
