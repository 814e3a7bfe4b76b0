import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { calls, debug, DONE, lines, MODEL_KEY, ModelServer, procedure, Session } from '../support';
import { commandLine } from '../support/command-line';
import { Pty } from '../support/pty';

const PROGRAM = lines(
  ...procedure('burn(what: str, password: str = `""`)'),
  '  > show: burning',
  '  = warm',
  '[name] = `input("Name? ")`',
  '> show: Hello <name>, <`__import__("os").environ["OPENAI_API_KEY"]`>',
  '> use: burn',
  '>> go',
  '> show: Bye <`input("Again? ")`>',
);
const PROMPT = 'Allow it? [y]es, [a]lways in this run, [N]o: ';

test.runIf(Pty.isAvailable)(
  'in a run on a terminal, input() reads and a risky tool asks: no, yes or always',
  async () => {
    const burn = calls('burn', { what: `\u009b2J ${MODEL_KEY}`, password: 'hunter2' });
    const model = await ModelServer.start(...Array.from({ length: 4 }, () => ({ ...burn })), DONE);
    const pty = new Pty(PROGRAM, ['run', 'main.kedi'], {
      ...model.env,
      KEDI_ADAPTER_MODEL: 'openai:m',
      KEDI_PARALLEL: '0',
    });
    await pty.waitFor('Name? ');
    pty.type('Ayşe\r');
    await pty.waitFor('Hello Ayşe, [REDACTED]');
    for (const answer of ['', 'y', 'a']) {
      await pty.waitFor(PROMPT);
      pty.type(`${answer}\r`);
    }
    await pty.waitFor('Again? ');
    pty.type('now\r');
    expect(await pty.exitCode()).toBe(0);
    expect(pty.text.match(/burning|Allow it|Bye now/g)!.join()).toBe(
      'Allow it,Allow it,burning,Allow it,burning,burning,Bye now',
    );
    expect(pty.text).toMatch(/the mutating tool burn with \{"what":".+2J <redacted>","password":"<redacted>"\}/);
    expect(pty.raw).not.toContain('\u009b');
    expect(model.requests[1].text).toContain('the user denied it');
  },
);

test('a run reads piped input, and never takes it for an approval', async () => {
  const model = await ModelServer.start(calls('burn', { what: 'logs' }), DONE);
  const env = { ...model.env, KEDI_ADAPTER_MODEL: 'openai:m', KEDI_PARALLEL: '0' };
  const { stdout } = await commandLine(PROGRAM, ['run', 'main.kedi'], { input: 'Bo\ny\n', env });
  expect(stdout).toBe('Name? Hello Bo, [REDACTED]\nAgain? Bye y\n');
  expect(model.requests[1].text).toContain('no approval policy is set');
});

async function debugInTerminal(program: string, options = {}) {
  const session = new Session(program);
  const terminals: Pty[] = [];
  session.client.serve('runInTerminal', ({ args, cwd }) => {
    terminals.push(new Pty(session.project, { argv: args, cwd }));
    return Promise.resolve({});
  });
  await session.launch({
    initialize: { supportsRunInTerminalRequest: true },
    console: 'integratedTerminal',
    ...options,
  });
  return { session, terminals, pty: terminals[0] };
}

test.runIf(Pty.isAvailable)("an editor's terminal takes the input, the approvals and the masked output", async () => {
  const model = await ModelServer.start(calls('burn', { what: 'logs' }), DONE);
  const env = { ...model.env, KEDI_PARALLEL: '0' };
  const { session, terminals, pty } = await debugInTerminal(PROGRAM, { env, model: 'openai:m', breakpoints: [5] });
  await pty.waitFor('Name? ');
  await session.request('restart');
  await pty.waitFor('Name? ');
  pty.type('Ayşe\r');
  const stop = await session.stopped();
  expect(await stop.watch('name')).toBe("'Ayşe'");
  await session.request('setExceptionBreakpoints', { filters: [] });
  await stop.resume();
  await pty.waitFor('Hello Ayşe, [REDACTED]');
  await pty.waitFor(PROMPT);
  pty.type('yes\r');
  await pty.waitFor(/burning\nAgain\? /);
  pty.type('\x04');
  expect(await session.finished()).toEqual({ exitCode: 1, stdout: '', stderr: '' });
  expect(await pty.exitCode()).toBe(1);
  expect(pty.text).toContain('EOFError');
  expect(terminals).toHaveLength(1);
});

test.runIf(Pty.isAvailable)('Ctrl-C in that terminal ends the program', async () => {
  const { session, pty } = await debugInTerminal('`input("? ")`');
  await pty.waitFor('? ');
  pty.type('\x03');
  expect(await session.finished()).toMatchObject({ stderr: '' });
  expect(await pty.exitCode()).toBe(130);
});

test('a session that ends while its terminal opens waits for none, and leaves no token', async () => {
  const session = new Session('> show: hi');
  const asked = new Promise<string[]>((resolve) =>
    session.client.serve('runInTerminal', ({ args }) => new Promise(() => resolve(args))),
  );
  await session.request('initialize', { adapterID: 'kedi', supportsRunInTerminalRequest: true });
  const launched = session.send('launch', { program: session.project.path(), console: 'integratedTerminal' });
  const tokenFile = (await asked).at(-1)!;
  expect(existsSync(tokenFile)).toBe(true);
  await session.request('terminate');
  expect((await launched).message).toContain('The program has ended');
  expect(existsSync(tokenFile)).toBe(false);
});

test('a client with no terminal is told so, and one whose terminal fails gets the reason', async () => {
  const plain = await debug('> show: hi', { console: 'integratedTerminal' });
  expect((await plain.finished()).stdout).toBe('hi\n');
  expect(plain.output('console')).toContain('This client cannot open a terminal');

  const options = { console: 'externalTerminal', initialize: { supportsRunInTerminalRequest: true } };
  await expect(debug('> show: hi', options)).rejects.toThrow(/could not be opened.*does not support "runInTerminal"/);
});
