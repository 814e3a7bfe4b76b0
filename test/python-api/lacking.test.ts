import { expect, test } from 'vitest';
import { debug } from '../support';
import { application, FAILS, query, runApplication } from './configured';

test("a name of Kedi's that we lack says so, however it is reached", async () => {
  const reached = {
    'from kedi import InteractiveSession': 'kedi.InteractiveSession',
    'kedi.interactive()': 'kedi.interactive',
    'from kedi.agent_adapter.adapters import PydanticAdapter': 'kedi.agent_adapter.adapters',
    'from kedi.agent_adapter import PydanticAdapter': 'kedi.agent_adapter.PydanticAdapter',
    'import kedi.executors': 'kedi.executors',
    'from kedi.lang import load_source': 'kedi.lang.load_source',
    'from kedi.errors import KediPythonOrigin': 'kedi.errors.KediPythonOrigin',
    "kedi.lang.compile_program(kedi.lang.parse_program('= 1'), executor=print)": 'the option executor=',
  };
  const outcome = await runApplication([
    ...FAILS,
    'print(hasattr(kedi, "interactive"), kedi.lang.__name__, all(hasattr(kedi, name) for name in kedi.__all__))',
    ...Object.keys(reached).map((statement) => `fails(lambda: exec("${statement}"))`),
  ]);
  expect(outcome.printed).toEqual([
    'False kedi.lang True',
    ...Object.values(reached).map((name) => expect.stringContaining(`this debugger lacks ${name}:`)),
  ]);
});

test('an installed Kedi is left alone, and the console says so once', async () => {
  const files = {
    'app.py': application(...FAILS, ...query('one'), ...query('two'), 'fails(lambda: __import__("kedi.executors"))'),
    'packages/kedi-0.9.1.dist-info/METADATA': '',
    'packages/kedi/__init__.py': 'raise SystemExit(9)',
    'packages/kedi/executors.py': '',
  };
  const session = await debug(files, { program: 'app.py', env: { PYTHONPATH: 'packages' } });
  expect(await session.finished()).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('lacks kedi.executors'),
  });
  expect(session.output('console').match(/.*installed.*/g)).toEqual([
    'Kedi 0.9.1 is installed in this Python, but the debugger uses its own kedi package.',
  ]);
});
