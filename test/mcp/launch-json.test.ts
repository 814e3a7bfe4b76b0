import fc from 'fast-check';
import { homedir } from 'node:os';
import { sep } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { limits } from '../../base/limits';
import { launchJsonPlatform } from '../../base/platform';
import { readEnvFile } from '../../src/mcp/adapters/env-file';
import { readLaunchEntry } from '../../src/mcp/adapters/launch-json';
import { lines, Project } from '../support';

const FILE = '.vscode/launch.json';
const SECRET = 'hunter2-do-not-show';

/** The entry with the variables that an adapter would be started with. */
async function launchIn(workspace: string) {
  const entry = await readLaunchEntry('Run', workspace);
  const { env } = await readEnvFile(entry.envFile as string | undefined, entry.env ?? {}, workspace);
  return { program: entry.program, cwd: entry.cwd, env };
}

afterEach(() => void vi.unstubAllEnvs());

const withEntry = (fields: object): string =>
  JSON.stringify({ configurations: [{ name: 'Run', type: 'kedi', request: 'launch', ...fields }] });

test('an entry is read as the editor reads it: comments, trailing commas, a BOM, CRLF, macros and this platform', async () => {
  vi.stubEnv('KEDI_TEST_REGION', 'north ${file}');
  const text = lines(
    '\uFEFF{ // Hover to view descriptions.',
    '  "configurations": [',
    '    { "name": "Other", "program": "${file}" },',
    '    { "name": "Run", "type": "kedi", /* or debugpy */ "program": "${workspaceFolder}${/}main.kedi",',
    '      "args": ["${workspaceFolderBasename}", "${userHome}${pathSeparator}", "${env:KEDI_TEST_REGION}", "${env:KEDI_TEST_UNSET}", "http://x"],',
    `      "model": "common", "${launchJsonPlatform}": { "model": "own" }, "call": { "arguments": { "at": "\${workspaceRoot}" } }, },`,
    '  ],',
    '}',
  );
  const project = new Project({ [FILE]: text.replaceAll('\n', '\r\n') });
  expect(await readLaunchEntry('Run', project.dir)).toEqual({
    name: 'Run',
    type: 'kedi',
    program: project.path(),
    cwd: project.dir,
    args: ['project', homedir() + sep, 'north ${file}', '', 'http://x'],
    model: 'own',
    call: { arguments: { at: project.dir } },
    env: {},
  });
});

test('env wins over envFile, which wins over what is inherited, and relative paths become absolute', async () => {
  vi.stubEnv('KEDI_TEST_BASE', 'inherited');
  vi.stubEnv('KEDI_TEST_HOST', 'inherited');
  const project = new Project({
    [FILE]: withEntry({ program: 'a.kedi', cwd: 'src', envFile: 'dev.env', env: { MODE: 'given', GONE: null } }),
    'dev.env': lines(
      'MODE=file',
      'GONE=file',
      'KEDI_TEST_HOST=file',
      'export ALL="${MODE} ${KEDI_TEST_HOST} ${KEDI_TEST_BASE}"',
    ),
  });
  const { program, cwd, env } = await launchIn(project.dir);
  expect([program, cwd]).toEqual([project.path('src/a.kedi'), project.path('src')]);
  expect(env).toEqual({ MODE: 'given', GONE: null, KEDI_TEST_HOST: 'file', ALL: 'given file inherited' });
  // Only starting the adapter reads the file, since it may be a pipe.
  expect((await readLaunchEntry('Run', project.dir)).env).toEqual({ MODE: 'given', GONE: null });
});

test.each([
  ['no file', {}, /There is no .*launch\.json/],
  [
    'another name',
    { [FILE]: '{"configurations": [{"name": "A"}, 3, {"name": "B"}]}' },
    /no entry named "Run"\. Its entries are "A", "B"/,
  ],
  [
    'two of one name',
    { [FILE]: '{"configurations": [{"name": "Run"}, {"name": "Run"}]}' },
    /several entries named "Run"/,
  ],
  ['a compound', { [FILE]: '{"compounds": [{"name": "Run"}]}' }, /is a compound/],
  ['broken JSON', { [FILE]: `{\n"a": "${SECRET}"\n"b": 1}` }, /syntax error on line 3: comma expected/],
  ['endless nesting', { [FILE]: '['.repeat(500_000) }, /launch\.json is nested too deeply/],
  ['UTF-16', { [FILE]: Buffer.from(withEntry({}), 'utf16le') }, /not saved as UTF-8/],
  ['a huge file', { [FILE]: ' '.repeat(limits.settingsBytes + 1) }, /limit of 1 MiB/],
  ["an editor's macro", { [FILE]: withEntry({ program: '${file}' }) }, /uses \$\{file\} in "program"/],
  ['a question', { [FILE]: withEntry({ args: [`${SECRET} \${input:who}`] }) }, /uses \$\{input:who\} in "args\.0"/],
  [
    "a shell's default",
    { [FILE]: withEntry({ env: { A: `\${KEY:-${SECRET}}` } }) },
    /uses \$\{KEY:\.\.\.\} in "env\.A"/,
  ],
  ['a wrong type', { [FILE]: withEntry({ env: { KEY: [SECRET] } }) }, /"env\.KEY" must be a string/],
  ['a missing envFile', { [FILE]: withEntry({ envFile: SECRET }) }, /"envFile" names does not exist/],
  [
    'a broken envFile',
    { [FILE]: withEntry({ envFile: 'e' }), e: `A=1\nKEY="${SECRET}` },
    /syntax error on line 2, [^;]*$/,
  ],
])('%s is refused with the cause, and no value', async (_, files, cause) => {
  const message = await launchIn(new Project(files).dir).catch((error: Error) => error.message);
  expect(message).toMatch(cause);
  expect(message).not.toContain(SECRET);
});

test('a text with no macro comes through unchanged', async () => {
  const project = new Project();
  const plain = fc.string({ unit: 'binary' }).filter((text) => !text.includes('${'));
  const property = fc.asyncProperty(fc.array(plain), async (args) => {
    project.write({ [FILE]: withEntry({ args }) });
    expect((await readLaunchEntry('Run', project.dir)).args).toEqual(args);
  });
  await fc.assert(property, { seed: 9, numRuns: 30 });
});
