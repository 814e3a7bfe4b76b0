import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lines, Project } from '../support';
import { expectAllGone } from '../support/processes';
import { connectAgent } from './support';

const ADAPTER = [process.execPath, join(import.meta.dirname, 'row-adapter.js')];
const PROGRAM = lines(
  'const { A, B, INHERITED } = process.env;',
  'console.log(JSON.stringify([A, B, INHERITED, ...process.argv.slice(2)]), process.pid, process.ppid, "ready");',
  'setInterval(() => {}, 1000);',
);

function writeRows(project: Project, rows: unknown): void {
  mkdirSync(join(project.home, '.kedi'), { recursive: true });
  const text = typeof rows === 'string' ? rows : JSON.stringify(rows);
  writeFileSync(join(project.home, '.kedi', 'debug-adapters.json'), text);
}

test('a row runs over either transport with its defaults, and its terminal command ends with it', async () => {
  const project = new Project({ 'main.cjs': PROGRAM });
  const launch = { mode: 'row', level: 1, env: { A: 'row', B: 'row' } };
  writeRows(project, [
    { id: 'spoilt', command: 'one text' },
    { id: 'piped', command: ADAPTER, extensions: ['.CJS'], launch },
    { id: 'dialled', command: [...ADAPTER, '${DAP_ADDR}'], transport: 'tcp_dial_in', launch },
  ]);
  const { debug } = await connectAgent(project, { INHERITED: 'yes' });
  const start = async (fields: object) => {
    await debug('launch', {
      program: 'main.cjs',
      env: { B: 'call' },
      adapterOptions: { level: 2 },
      timeoutMs: 0,
      ...fields,
    });
    const read = () => debug('output', { start: 0 });
    await expect.poll(read, { timeout: 20_000 }).toContain('ready');
    await expect.poll(read).toContain('The command no-such-command was not found');
    const output = await read();
    expect(output).toContain('row 2 {"A":"row","B":"call"}');
    expect(output).toContain('["row","call",null,"a b","$HOME"]');
    return { output, pids: [Number(/(\d+) \d+ ready/.exec(output)![1])] };
  };

  const piped = await start({});
  await debug('custom_request', { command: 'die' }).catch(() => 'It does not answer.');
  await expectAllGone(piped.pids);

  const dialled = await start({ type: 'dialled' });
  const port = Number(/127\.0\.0\.1 (\d+)/.exec(dialled.output)![1]);
  await expect(once(connect(port, '127.0.0.1'), 'connect')).rejects.toThrow('ECONNREFUSED');
  await debug('terminate');
  await expectAllGone(dialled.pids);
});

test('a bad row or file is refused with its cause, and rows never come from the project', async () => {
  const own = JSON.stringify([{ id: 'project', command: ADAPTER, extensions: ['.x'] }]);
  const project = new Project({ 'a.x': '', 'debug-adapters.json': own, '.kedi/debug-adapters.json': own });
  project.write({ '.env': lines(`KEDI_HOME='${project.dir}'`, 'MY_TOKEN=hush-dotenv'), 'main.kedi': lines('= fine') });
  const { debug, refusal } = await connectAgent(project);
  const refused = (rows: unknown, fields = {}) => {
    writeRows(project, rows);
    return refusal('launch', { program: 'a.x', ...fields });
  };
  const row = (fields: object) => [{ id: 'x', command: ADAPTER, extensions: ['.x'], ...fields }];
  const dialling = (...command: string[]) => row({ command: [...command, '${DAP_ADDR}'], transport: 'tcp_dial_in' });

  expect(await refusal('launch', { program: 'a.x' })).toMatch(/No debug adapter is for a\.x\. .* add a row to .*home/);
  expect(await refused(row({}), { type: 'y' })).toContain('has the id "y". Give "type" as one of kedi, debugpy, x,');
  expect(await refused(row({ command: 'dlv dap' }))).toMatch(/Row 1 of .*"command" must be a list/);
  expect(await refused(row({ transport: 'pipe' }))).toContain('"transport" must be one of stdio,');
  expect(await refused(row({ transport: 'tcp_dial_in' }))).toContain('"command" must hold ${DAP_ADDR}');
  expect(await refused(row({ defaults: {} }))).toContain('has no field "defaults" (did you mean "launch"?)');
  expect(await refusal('launch', { program: 'Main' })).toContain('launch.json entry goes in "configuration"');
  expect(await refused(row({ extensions: ['x'] }))).toContain('"extensions[0]" must look like ".go"');
  expect(await refused(row({ command: ['no-such-adapter'] }))).toContain('no-such-adapter was not found');
  expect(await refused(dialling('no-such-adapter'))).toContain('no-such-adapter was not found');
  const dies = [process.execPath, '-e', 'console.error("no licence for hush-dotenv"); process.exit(4)'];
  expect(await refused(dialling(...dies))).toMatch(
    /exit code 4 before it connected\. It wrote:\nno licence for <redacted>/,
  );
  expect(await refused(row({ command: dies }))).toContain('no licence for [REDACTED]');
  expect(await refused({})).toContain('must hold a list of rows');
  expect(await refused('[\n{"id" "x"}]')).toContain('syntax error on line 2');
  expect(await debug('launch', { program: 'main.kedi', stopOnEntry: false })).toContain('fine');
});
