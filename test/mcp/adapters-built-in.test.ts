// The table of built-in rows, with a stand-in for each adapter that tells how it was started and what it was sent.
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { lines, Project } from '../support';
import { expectAllGone } from '../support/processes';
import { connectAgent } from './support';

const ELF = '\x7fELF\x02\x01';

/** It refuses every launch, with what it knows. Given a port, it listens there. */
const standIn = (version = '16.2') =>
  lines(
    `#!${process.execPath}`,
    'const argv = process.argv.slice(1);',
    `if (argv[1] === '--version') console.log('GNU gdb (Linux 99.1) ${version}'), process.exit();`,
    'let unread = "";',
    'const serve = (input, output) => input.setEncoding("latin1").on("data", (data) => {',
    '  unread += data;',
    '  for (let head; (head = /^Content-Length: (\\d+)\\s+/.exec(unread)) && unread.length >= head[0].length + +head[1]; ) {',
    '    const text = unread.substr(head[0].length, +head[1]);',
    '    unread = unread.slice(head[0].length + text.length);',
    '    const { seq, command, arguments: sent } = JSON.parse(text);',
    '    const message = JSON.stringify({ argv, sent, pid: process.pid, inherited: process.env.A });',
    '    const reply = JSON.stringify({ type: "response", seq, request_seq: seq, command, success: command !== "launch", message });',
    '    output.write(`Content-Length: ${Buffer.byteLength(reply)}\\r\\n\\r\\n${reply}`);',
    '  }',
    '});',
    'const port = argv.find((word) => /^\\d{4,}$/.test(word));',
    'if (port) require("net").createServer((socket) => serve(socket, socket)).listen(port, "127.0.0.1");',
    'else serve(process.stdin, process.stdout);',
  );

async function setUp() {
  const project = new Project({ app: ELF, 'a.c': '', 'a.go': '', 'a.rb': '', 'a.sh': '', 'a.ts': '', 'a.dll': 'MZ' });
  const install = (path: string, text = standIn()): string => {
    const file = join(project.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    chmodSync(file, 0o755);
    return file;
  };
  const agent = await connectAgent(project, { PATH: join(project.home, 'bin') });
  const started = async (fields: object) => {
    const reply = await agent.refusal('launch', { ...fields, timeoutMs: 60_000 });
    return JSON.parse(/\{"argv.*\}/.exec(reply)?.[0] ?? reply);
  };
  const writeRows = (rows: object[]) => install('.kedi/debug-adapters.json', JSON.stringify(rows));
  return { ...agent, install, started, writeRows };
}

test('a missing or old adapter gives its install command, and a native executable takes the first that is there', async () => {
  const { project, debug, refusal, install, started } = await setUp();
  expect(await refusal('launch', { program: 'a.go' })).toContain(
    '\ndelve: not found. To install: go install github.com/',
  );
  expect(await refusal('launch', { program: 'a.c' })).toContain('a.c is source code. Build it');
  const gdb = install('bin/gdb', standIn('13.1'));
  expect(await refusal('launch', { program: 'app' })).toContain(`gdb: ${gdb} is not version 14 or later. To install: `);

  const launch = { program: 'app', env: { A: 'b' } };
  install('.vscode/extensions/vadimcn.vscode-lldb-1.9.0/adapter/codelldb');
  const codelldb = install('.vscode/extensions/vadimcn.vscode-lldb-1.11.0/adapter/codelldb');
  const listening = await started(launch);
  expect(listening).toMatchObject({ argv: [codelldb, '--port', expect.any(String)], sent: { env: { A: 'b' } } });
  await expectAllGone([listening.pid]);

  const lldb = install('bin/lldb-dap-19');
  expect(await started(launch)).toMatchObject({ argv: [lldb], sent: { env: ['A=b'], stopOnEntry: true } });
  const [present, missing] = (await debug('adapters', { timeoutMs: 60_000 })).split('Missing:');
  expect(present).toContain(`lldb-dap (native executables): ${lldb}`);
  expect(missing).toContain('rdbg: not found. To install: gem install debug');

  install('bin/gdb');
  const { argv, sent, inherited } = await started(launch);
  expect([argv[0], argv.at(-1), inherited]).toEqual([gdb, project.path('app'), 'b']);
  expect([sent.env, sent.stopOnEntry, sent.stopAtBeginningOfMainSubprogram]).toEqual([undefined, undefined, true]);
});

test("rows fill in their adapters' own fields, and a user's row replaces one or says where it is", async () => {
  const { project, debug, refusal, install, started, writeRows } = await setUp();
  install('bin/netcoredbg');
  expect(await started({ program: 'a.dll' })).toMatchObject({ sent: { stopAtEntry: true } });
  install('bin/rdbg');
  const ruby = await started({ program: 'a.rb', args: ['a b', '${cwd}'] });
  expect(ruby.argv.slice(-4)).toEqual(['ruby', project.path('a.rb'), 'a b', '${cwd}']);
  const bashdb = install('.vscode/extensions/rogalmic.bash-debug-0.3.9/out/bashDebug.js');
  expect((await started({ program: 'a.sh' })).sent.env).toEqual({});
  expect((await started({ program: 'a.sh', env: { A: "it's" } })).sent).toMatchObject({
    pathBashdbLib: join(bashdb, '../../bashdb_dir'),
    env: { A: "it'\\''s" },
  });
  install('bin/kotlin-debug-adapter');
  expect(await started({ program: 'app', type: 'kotlin', env: { A: 'b' } })).toMatchObject({ inherited: 'b' });

  const server = install('js-debug/src/dapDebugServer.js');
  const own = install('own/adapter');
  writeRows([
    { id: 'js-debug', path: '../js-debug' },
    { id: 'go', command: [own, '${DAP_PORT}'], transport: 'tcp_listen' },
    { id: 'gdb', command: [own, 'native'] },
    { id: 'rdbg', path: '/no/rdbg' },
    { id: 'spoilt', command: [own], transport: 'tcp_listen' },
  ]);
  const js = await started({ program: 'a.ts' });
  expect(js).toMatchObject({ argv: [server, expect.any(String), '127.0.0.1'], sent: { type: 'pwa-node' } });
  expect((await started({ program: 'a.go' })).argv[0]).toBe(own);
  expect((await started({ program: 'app' })).argv).toEqual([own, 'native']);
  expect(await refusal('launch', { program: 'a.rb' })).toContain('rdbg: not found at /no/rdbg');
  const listed = await debug('adapters', { timeoutMs: 60_000 });
  expect(listed).toContain(`go (.go): ${own}`);
  expect(listed).not.toContain('delve');
  expect(listed).toMatch(/Row 5 of .*must hold \$\{DAP_PORT\}/);

  writeRows([
    { id: 'go', command: [process.execPath, '-e', 'process.exit(4)', '${DAP_PORT}'], transport: 'tcp_listen' },
  ]);
  expect(await refusal('launch', { program: 'a.go' })).toContain('ended with exit code 4 before it connected');
});

test("Kotlin's adapter starts, though it never answers configurationDone", async () => {
  const { debug, install } = await setUp();
  const adapter = new URL('row-adapter.js', import.meta.url).href;
  install('bin/kotlin-debug-adapter', lines(`#!${process.execPath}`, `import(${JSON.stringify(adapter)});`));
  const launch = { program: 'a.c', type: 'kotlin', env: { NEVER_CONFIGURED: '1' }, timeoutMs: 55_000 };
  expect(await debug('launch', launch)).toContain('Session s1 ended');
});
