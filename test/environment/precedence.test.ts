import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { debugToStop, lines, ModelServer, Project, run } from '../support';

const showing = (...names: string[]) =>
  `> show: <\`' '.join(repr(__import__('os').getenv(name)) for name in '${names.join(' ')}'.split())\`>\n`;

test('the nearest file lies under the inherited and the launch environment, and is read once', async () => {
  const { session, stop } = await debugToStop(
    {
      'main.kedi': showing(...'ABCDEFG', 'FAR', 'PYTHON_DOTENV_DISABLED') + '> show: overridden-value\n',
      '.env': 'FAR=1',
      'near/.env':
        '\ufeffexport A = "x\\ty" # note\r\nB=file\r\nC=file\r\nD=file\r\nE=file\r\nF=${B}${C}${D:-gone}\r\n' +
        'G=$(echo ran)\r\nMY_KEY=overridden-value\r\nPYTHON_DOTENV_DISABLED=0',
      'near/inner/.env/pyvenv.cfg': '',
    },
    {
      cwd: 'near/inner',
      stopOnEntry: true,
      inheritedEnv: { B: 'inherited', C: 'inherited', D: 'inherited', MY_KEY: 'another-value' },
      env: { C: 'launch', D: null, E: '' },
    },
  );
  session.project.write({ 'near/.env': 'A=edited' });
  expect((await stop.finish()).stdout).toBe(
    lines(`'x\\ty' 'inherited' 'launch' None '' 'inheritedlaunchgone' '$(echo ran)' None '1'`, '[REDACTED]'),
  );
});

test.for([
  ['MODEL_NAME=openai:last', undefined, 'last'],
  ['MODEL_NAME=openai:last\nKEDI_ADAPTER_MODEL=openai:second', undefined, 'second'],
  ['KEDI_ADAPTER_MODEL=openai:second', 'openai:first', 'first'],
])('the key and the default model come from the file alone: %j', async ([settings, model, expected]) => {
  const server = await ModelServer.start({ fields: { word: 'hi' } });
  const file = lines(...Object.entries(server.env).map((entry) => entry.join('=')), settings!);
  const outcome = await run({ 'main.kedi': '>> Say [word].\n> show: <word>\n', '.env': file }, { model });
  expect(outcome).toMatchObject({ exitCode: 0, stdout: 'hi\n' });
  expect(server.requests[0].body.model).toBe(expected);
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${server.env.OPENAI_API_KEY}`);
});

test('a broken file fails the launch without being quoted, unless the search is off', async () => {
  const project = new Project({ 'main.kedi': '> show: ran\n', '.env': 'A=1\nB="hunter2\n' });
  const { stderr } = await run(project);
  expect(stderr).toContain(`${project.path('.env')} has a syntax error on line 2`);
  expect(stderr).not.toContain('hunter2');
  expect((await run(project, { env: { PYTHON_DOTENV_DISABLED: 'Yes' } })).stdout).toBe('ran\n');
});

test.skipIf(isWindows)('a named pipe is read', async () => {
  const project = new Project(showing('A'));
  execFileSync('mkfifo', [project.path('.env')]);
  const [outcome] = await Promise.all([run(project), writeFile(project.path('.env'), 'A=piped\n')]);
  expect(outcome.stdout).toBe("'piped'\n");
});
