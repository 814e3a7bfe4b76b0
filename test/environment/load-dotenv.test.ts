import { beforeAll, expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { ensureVenv, pythonOf } from '../../scripts/venv';
import { debugToStop, lines, ModelServer, prelude, run } from '../support';

const python = pythonOf('dotenv-venv');
beforeAll(() => void ensureVenv('dotenv-venv'), 120_000);

const SHOW = 'def show(*names): print(*(os.getenv(name) for name in names))';

test('a file that the program names loads, from any module, and removed names stay removed', async () => {
  const outcome = await run(
    {
      'main.kedi': prelude(
        'import io, os, pathlib',
        'from dotenv import find_dotenv, load_dotenv',
        SHOW,
        'print(load_dotenv(), load_dotenv("missing.env"), load_dotenv("staging.env"))',
        'show("REGION", "KEPT", "GONE", "COPY")',
        'load_dotenv(pathlib.Path("staging.env"), override=True)',
        'load_dotenv(stream=io.StringIO("STREAMED=1\\nGONE=2"))',
        'load_dotenv(find_dotenv())',
        'import settings',
        'show("KEPT", "GONE", "STREAMED", "IMPORTED")',
      ),
      'settings.py': 'import dotenv\ndotenv.load_dotenv(dotenv_path="module.env")\n',
      'module.env': 'IMPORTED=yes',
      'staging.env': 'REGION=north\nKEPT=file\nGONE=back\nCOPY=${GONE:-none}',
      '.env': 'GONE=back',
    },
    { python, env: { KEPT: 'launch', GONE: null } },
  );
  expect(outcome.stdout).toBe(lines('False False True', 'north launch None none', 'file None 1 yes'));
});

test('with no path nothing loads, but override=True puts the .env of the launch over what is inherited', async () => {
  const files = {
    'main.kedi': prelude(
      'import dotenv, os',
      SHOW,
      'del os.environ["DROPPED"]',
      'dotenv.load_dotenv()',
      'show("A", "B", "C", "DROPPED")',
      'dotenv.load_dotenv(override=True)',
      'show("A", "B", "C", "DROPPED")',
    ),
    '.env': 'A=file\nB=file\nC=file\nDROPPED=file',
  };
  const outcome = await run(files, { python, inheritedEnv: { A: 'shell' }, env: { B: 'launch', C: null } });
  expect(outcome.stdout).toBe(lines('shell launch None None', 'file launch None file'));
});

test("the user's own PYTHON_DOTENV_DISABLED turns a named file off too", async () => {
  const files = { 'main.kedi': prelude('import dotenv', 'print(dotenv.load_dotenv("a.env"))'), 'a.env': 'A=1' };
  expect((await run(files, { python, env: { PYTHON_DOTENV_DISABLED: 'true' } })).stdout).toBe('False\n');
});

test('its secrets are masked from the next line on, set or not, and its key reaches the provider', async () => {
  const server = await ModelServer.start({ fields: { word: 'hi' } });
  const { OPENAI_API_KEY, OPENAI_BASE_URL } = server.env;
  const program = prelude(
    'import dotenv, os, threading',
    'dotenv.load_dotenv("staging.env")',
    'print(os.environ["OPENAI_API_KEY"], open("staging.env").read().split("=")[-1])',
    'thread = threading.Thread(target=lambda: print(*dotenv.dotenv_values("other.env").values()))',
    'thread.start(); thread.join()',
  );
  const outcome = await run(
    {
      'main.kedi': `${program}>> Say [word].\n> show: <word>\n`,
      'staging.env': `OPENAI_API_KEY=${OPENAI_API_KEY}\nDB_PASSWORD=shadowed-71c0de`,
      'other.env': 'MAIL_PASSWORD=only-read-93ab1f\nHOST=mail',
    },
    { python, model: 'openai:m', env: { OPENAI_BASE_URL, DB_PASSWORD: 'launched-5e1f02' } },
  );
  expect(outcome.stdout).toBe(lines('[REDACTED] [REDACTED]', '[REDACTED] mail', 'hi'));
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${OPENAI_API_KEY}`);
});

test('find_dotenv finds the same file after a stop in Python', async () => {
  const { stop } = await debugToStop(
    {
      'main.kedi': prelude('import dotenv', 'x = 1', 'print(dotenv.dotenv_values(dotenv.find_dotenv("a.env"))["AT"])'),
      'a.env': 'AT=program',
      'elsewhere/a.env': 'AT=cwd',
    },
    { python, cwd: 'elsewhere', breakpoints: [3] },
  );
  expect((await stop.finish()).stdout).toBe('program\n');
});

test.skipIf(isWindows)('files with any letters work under an ASCII locale, in a child process too', async () => {
  const outcome = await run(
    {
      'main.kedi': prelude(
        'import dotenv, os, subprocess',
        SHOW,
        'dotenv.load_dotenv("más.env")',
        'show("CITY", "LATER", "DB_PASSWORD")',
        'subprocess.run("echo $CITY $LATER", shell=True, env=dict(os.environ))',
      ),
      '.env': 'CITY=Zürich\nDB_PASSWORD=gehëim-7f3a91',
      'más.env': 'LATER=東京',
    },
    { python, env: { LC_ALL: 'C', PYTHONUTF8: '0', PYTHONCOERCECLOCALE: '0' } },
  );
  expect(outcome.stdout).toBe(lines('Zürich 東京 [REDACTED]', 'Zürich 東京'));
});
