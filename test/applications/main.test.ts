import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CommandLine, commandLine, lines, Project, PYTHON, run } from '../support';

/** Both outcomes, with paths absolute and on the same files. */
async function besidePython(project: Project, words: string[], input = '') {
  const { status, stdout, stderr } = spawnSync(PYTHON, words, {
    cwd: project.dir,
    // We write UTF-8 everywhere. On Windows, Python would not.
    env: project.environment({ PYTHONIOENCODING: 'utf-8' }),
    input,
    encoding: 'utf8',
  });
  const text = (output: string): string => output.replaceAll('\r\n', '\n');
  const ours = await commandLine(project, ['run', ...words], { input });
  expect(ours).toEqual({ exitCode: status, stdout: text(stdout), stderr: text(stderr) });
  return ours;
}

const SURROUNDINGS = lines(
  'import atexit, pickle, sys, threading',
  'class Point: pass',
  'print(__name__, __file__, __package__, __spec__ and __spec__.name, sys.argv, sys.path[0], input())',
  'print(type(pickle.loads(pickle.dumps(Point()))), sys.modules["__main__"].Point is Point)',
  'def late():',
  '    threading.main_thread().join()',
  '    print("thread")',
  'threading.Thread(target=late).start()',
  'atexit.register(print, "atexit")',
  'sys.exit(3)',
);

test('a file and a module run as Python runs them, and every later word is theirs', async () => {
  const project = new Project({
    'my äpp/app.py': SURROUNDINGS,
    'tool/__init__.py': '',
    'tool/__main__.py': SURROUNDINGS,
  });
  const words = ['--record', 'x', '-m', '--', '--help'];
  for (const target of [[project.path('my äpp/app.py')], ['my äpp/app.py'], ['-m', 'tool']]) {
    const { exitCode, stdout } = await besidePython(project, [...target, ...words], 'typed\n');
    expect(exitCode).toBe(3);
    expect(stdout).toMatch(/typed\n.* True\nthread\natexit\n$/);
  }
});

test.each([
  [
    'a chained error',
    'def f():\n    try: import helper\n    except KeyError as e: raise ValueError("no") from e\nf()',
    1,
  ],
  ['a syntax error', 'print(1)\nx = (1,\n', 1],
  ['a message for exit', 'raise SystemExit("gave up")', 1],
  ['its own excepthook', 'import sys\nsys.excepthook = lambda k, e, t: print(t.tb_lineno, t.tb_next)\n1 / 0', 1],
  ['os._exit', 'import os\nos._exit(7)', 7],
])('the end by %s reads as in Python', async (_, source, exitCode) => {
  const project = new Project({ 'app.py': source, 'helper.py': '{}["k"]' });
  expect(await besidePython(project, [project.path('app.py')])).toMatchObject({ exitCode });
});

test.skipIf(process.platform === 'win32')(
  'a linked script imports from beside its target, and a fork ends as in Python',
  async () => {
    const project = new Project({
      'real/app.py': lines(
        'import atexit, os, sys, warnings, helper',
        'warnings.simplefilter("ignore")',
        'atexit.register(print, "bye")',
        'if os.fork() == 0: sys.exit(4)',
        'print(__file__, os.waitstatus_to_exitcode(os.wait()[1]))',
      ),
      'real/helper.py': '',
    });
    symlinkSync(project.path('real/app.py'), project.path('link.py'));
    expect((await besidePython(project, [project.path('link.py')])).stdout).toMatch(/^bye\n.*link.py 4\nbye\n$/);
  },
);

test.skipIf(process.platform === 'win32')('Ctrl-C unwinds the program, and a handler of its own decides', async () => {
  const wait = lines(
    'try:',
    '    print("ready")',
    '    while True: time.sleep(0.05)',
    'finally:',
    '    print("cleaned")',
  );
  const handler = 'signal.signal(signal.SIGINT, lambda *_: sys.exit(5))\n';
  for (const [setUp, exitCode, stderr] of [
    ['', 130, /^Traceback.*\n {2}File ".*app.py", line \d+, in <module>\n(?: {4}.*\n)*KeyboardInterrupt\n$/],
    [handler, 5, /^$/],
  ] as const) {
    const running = new CommandLine({ 'app.py': `import signal, sys, time\n${setUp}${wait}` }, ['run', 'app.py']);
    await running.printed(/ready\n/);
    running.process.kill('SIGINT');
    expect(await running.finished()).toEqual({
      exitCode,
      stdout: 'ready\ncleaned\n',
      stderr: expect.stringMatching(stderr),
    });
  }
});

test('a launch needs one of program and module, and the fields for Kedi are refused', async () => {
  const project = new Project({ 'app.py': 'print("ran")' });
  const program = project.path('app.py');
  expect((await run(project, { program, module: 'app' })).stderr).toContain('either "program"');
  expect((await run(project, { program, test: true })).stderr).toContain('"test" (--test) is for a .kedi program');
  expect(await run(project, { program: undefined, module: 'app' })).toMatchObject({ exitCode: 0, stdout: 'ran\n' });
  expect(await run(project, { program: undefined, module: 'absent' })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('No module named absent'),
  });
});

test("-m after a .kedi file stays that program's", async () => {
  const source = '= `__import__("sys").argv[1:]`';
  expect((await commandLine(source, ['run', 'main.kedi', '-m', '--module', 'x'])).stdout).toBe(
    "['-m', '--module', 'x']\n",
  );
});

test('queries work from atexit and late threads, and what Kedi shows follows sys.stdout', async () => {
  const source = lines(
    'import atexit, contextlib, io, threading, kedi',
    '@kedi.query',
    'def say(word: str) -> str:',
    '    """kedi',
    '    > show: <word>',
    '    = <word>',
    '    """',
    'with contextlib.redirect_stdout(io.StringIO()) as caught: say("inside")',
    'print(repr(caught.getvalue()))',
    'atexit.register(say, "atexit")',
    'threading.Thread(target=lambda: (threading.main_thread().join(), say("thread"))).start()',
  );
  expect(await commandLine({ 'app.py': source }, ['run', 'app.py'])).toEqual({
    exitCode: 0,
    stdout: "'inside\\n'\nthread\natexit\n",
    stderr: '',
  });
});
