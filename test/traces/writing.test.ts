import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, watch } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { TraceFile } from '../../worker/protocol/trace/reader';
import { connectAgent } from '../mcp/support';
import { calls, CommandLine, commandLine, debug, debugToStop, fenced, lines, MODEL, MODEL_KEY } from '../support';
import { ModelServer, Project, TRIPLE, WAIT_FOR_GO } from '../support';
import { expandedText, linesIn, open, printedIn, scalarsOf } from './stored';

const TRACE = 'run.keditrace';

/** Waits until the trace, as it stands on disk, holds something. */
async function written(project: Project, holds: (trace: TraceFile) => boolean): Promise<void> {
  const watcher = watch(project.dir);
  for (;;) {
    const changed = once(watcher, 'change');
    const trace = new TraceFile(project.path(TRACE));
    const isThere = holds(trace);
    trace.close();
    if (isThere) return watcher.close();
    await changed;
  }
}

describe('a traced run', () => {
  test('leaves its sources, statements, values, output, calls and error in one private file', async () => {
    const model = await ModelServer.start(calls('double', { amount: 4 }), { text: 'eight' }, { status: 400 });
    const source = lines(
      MODEL,
      '> import: helper',
      '> approval: allow',
      '> use: double',
      '[element] = gold',
      '[answer] << Double four of <element>.',
      '> show: Got <answer>.',
      '[second] << And again?',
      '> show: <second>',
    );
    const helper = lines('@double(amount: int) -> int:', '  = `amount * 2`', '> export: *');
    const project = new Project({ 'main.kedi': source, 'helper.kedi': helper });
    const outcome = await commandLine(project, ['run', 'main.kedi', '--trace', `out/${TRACE}`], { env: model.env });
    expect(outcome).toMatchObject({ exitCode: 1, stdout: 'Got eight.\n' });

    const path = project.path(`out/${TRACE}`);
    expect(readdirSync(project.path('out'))).toEqual([TRACE]);
    if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);
    const trace = open(path);
    expect(trace).toMatchObject({
      run: { program: project.path() },
      ending: { how: 'finished', exitCode: 1 },
      notes: [],
    });
    expect([...trace.sources.values()].map(({ text }) => text)).toEqual([source, helper]);
    expect(linesIn(trace)).toEqual(expect.arrayContaining([5, 6, 7, 8]));
    expect(scalarsOf(trace, 'amount')).toEqual([4]);
    expect([printedIn(trace), printedIn(trace, 'stderr')]).toEqual([outcome.stdout, expect.stringContaining('400')]);
    expect([...trace.calls()]).toMatchObject([
      { state: 'done', answer: 'eight', attempts: [{}, {}], tools: [{ arguments: { amount: 4 }, result: '8' }] },
      { state: 'failed', attempts: [{ status: 400, errors: [expect.stringContaining('scripted failure')] }] },
    ]);
    expect([...trace.entries('error')].at(-1)).toMatchObject({ call: 2 });
  });

  test('can be any of run, debug, test and eval, and a program keeps a --trace of its own', async () => {
    const suites = ['@test: triple:', '  > case: small:', '    `assert triple(1) == 3`'];
    const evals = ['@eval: triple:', '  > data: few:', '    = `[(1, 3)]`', '  > metric: same(few):', '    = `True`'];
    const project = new Project({
      'main.kedi': TRIPLE + lines(...suites, ...evals),
      'own.kedi': '`import sys; print(sys.argv[1:])`',
    });
    for (const command of ['debug', 'test', 'eval']) {
      const path = `${command}.keditrace`;
      const { stderr } = await commandLine(project, [command, `--trace=${path}`, 'main.kedi'], { input: 'continue\n' });
      const trace = open(project.path(path));
      expect(trace, stderr).toMatchObject({ ending: { how: 'finished' } });
      expect(trace.run.suites).toBe(command === 'debug' ? undefined : command);
      expect(trace.end).toBeGreaterThan(0);
    }
    const before = readdirSync(project.dir);
    expect((await commandLine(project, ['run', 'own.kedi', '--trace', 'all'])).stdout).toBe("['--trace', 'all']\n");
    expect(readdirSync(project.dir)).toEqual(before);
  });

  test('stores no secret, not even one that it learns of after writing it', async () => {
    const late = 'plum-orchard-velvet-lantern';
    const model = await ModelServer.start({ fields: { password: 'open sesame 77' } });
    const source = lines(
      MODEL,
      `# ${MODEL_KEY}`,
      '[held] = `open("value.txt").read()`',
      '[packed: dict] = `{"inner": [held]}`',
      '> show: First <held>',
      '>> With <held>, the word is [password].',
      '',
      '[size: int] = `len(password)`',
      WAIT_FOR_GO,
      '`import os; os.environ["SERVICE_API_KEY"] = held`',
      '> show: Done',
    );
    const project = new Project({ 'main.kedi': source, 'value.txt': late });
    const running = new CommandLine(project, ['run', '--trace', TRACE, 'main.kedi'], model.env);
    await running.printed(/waiting/);
    await written(project, (trace) => printedIn(trace).includes(late) && scalarsOf(trace, 'held').includes(late));
    project.write({ go: '' });
    expect((await running.finished()).exitCode).toBe(0);

    const stored = expandedText(project.path(TRACE));
    for (const secret of [late, MODEL_KEY, 'open sesame']) expect(stored).not.toContain(secret);
    const trace = open(project.path(TRACE));
    expect(printedIn(trace)).toBe('First [REDACTED]\nwaiting\nDone\n');
    expect(trace.call(1)?.prompt).toContain('With <redacted>, the word');
    expect(readdirSync(project.dir).filter((name) => name.includes('keditrace'))).toEqual([TRACE]);
  });

  test('hides a secret that was printed just before it was learnt, also in a saved trace', async () => {
    const parts = fenced('print("Then plum-orch", end="", flush=True)');
    const learns = '`import os; os.environ["SERVICE_API_KEY"] = held`';
    const held = '[held] = `"plum-orch" + "ard-velvet"`';
    const source = lines(held, '> show: First <held>', ...parts, '> show: ard-<`"velvet"`>', learns, '> show: Done');
    const { session, stop } = await debugToStop(source, { breakpoints: [7], trace: TRACE });
    await stop.finish();
    await session.request('kediSaveTrace', { path: 'saved.keditrace' });
    for (const name of [TRACE, 'saved.keditrace'])
      expect(printedIn(open(session.project.path(name)))).toBe('First [REDACTED]\nThen [REDACTED]\nDone\n');
  });

  test.each([
    ['Python blocks', fenced('import time', 'time.sleep(600)')],
    ['a loop spins', ['[n: int] = `0`', '> loop [i]: `range(10**9)`:', '  [n] := `n + 1`']],
  ])('opens after SIGKILL while %s', async (_, rest) => {
    const model = await ModelServer.start({ text: 'never', hold: true });
    const project = new Project(lines(MODEL, '[mark] = before', '>> Slow [thing].', '> show: started', ...rest));
    const running = new CommandLine(project, ['run', '--trace', TRACE, 'main.kedi'], model.env);
    await running.printed(/started/);
    await written(project, (trace) => trace.end > 3 && printedIn(trace) !== '' && trace.callIds.length > 0);
    running.process.kill('SIGKILL');
    await running.finished();
    const trace = open(project.path(TRACE));
    expect(trace.notes).toEqual([expect.stringContaining('killed')]);
    expect(trace.read(0).texts).toContain('before');
    expect([printedIn(trace), trace.call(1)?.state]).toEqual(['started\n', 'unfinished']);
  });

  test('replaces only a trace, and only once the program can start', async () => {
    const project = new Project({ 'main.kedi': '> show: ran', 'bad.kedi': '[', 'notes.keditrace': 'mine' });
    const run = (...words: string[]) => commandLine(project, ['run', ...words]);
    const refusals = [
      ['notes.keditrace', 'is not a trace, and was left as it is'],
      ['main.kedi', 'must end in .keditrace'],
      [`main.kedi/${TRACE}`, 'Cannot write the trace'],
    ];
    for (const [path, words] of refusals)
      expect(await run('--trace', path, 'main.kedi')).toEqual({
        exitCode: 1,
        stdout: '',
        stderr: expect.stringContaining(words),
      });
    expect(readdirSync(project.dir)).toEqual(['bad.kedi', 'main.kedi', 'notes.keditrace']);
    expect(readFileSync(project.path('notes.keditrace'), 'utf8')).toBe('mine');

    await run('--trace', TRACE, 'main.kedi');
    const first = readFileSync(project.path(TRACE));
    await run('--trace', TRACE, 'bad.kedi');
    expect((await run('--trace', TRACE, '--replay', TRACE, 'main.kedi')).stderr).toContain('would be overwritten');
    expect(readFileSync(project.path(TRACE))).toEqual(first);
    chmodSync(project.path(TRACE), 0o644);
    await run('--trace', TRACE, 'main.kedi');
    expect(readFileSync(project.path(TRACE))).not.toEqual(first);
    if (process.platform !== 'win32') expect(statSync(project.path(TRACE)).mode & 0o777).toBe(0o600);
  });

  test.skipIf(process.platform === 'win32')('says at once that it can no longer be written, and goes on', async () => {
    const { session, stop } = await debugToStop(TRIPLE, { trace: TRACE, stopOnEntry: true });
    rmSync(session.project.path(TRACE));
    const next = await stop.move('next');
    await session.printed('it has been deleted or replaced. The run goes on without it.', 'stderr');
    await next.resume('continue');
    expect(await session.finished()).toMatchObject({ exitCode: 0, stdout: 'Three times over makes 42.\n' });
  });
});

describe('Save Trace', () => {
  test('writes what the session has, at a stop and after the end, and nothing is written unasked', async () => {
    const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [3] });
    const { project } = session;
    expect(readdirSync(project.dir)).toEqual(['main.kedi']);
    const saved = await session.request('kediSaveTrace', { path: TRACE });
    expect(saved).toEqual({ path: project.path(TRACE), bytes: statSync(saved.path).size, calls: 0, notes: [] });
    const early = open(saved.path);
    expect([early.ending?.how, scalarsOf(early, 'total'), scalarsOf(early, 'outcome')]).toEqual(['saved', [42], []]);
    await expect(session.request('kediSaveTrace', { path: 'main.kedi' })).rejects.toThrow('must end in .keditrace');

    await stop.resume('continue');
    await session.finished();
    const whole = open((await session.request('kediSaveTrace', { path: 'whole.keditrace' })).path);
    expect([whole.ending?.how, scalarsOf(whole, 'outcome')]).toEqual(['finished', [42]]);
    expect(printedIn(whole)).toBe('Three times over makes 42.\n');

    const plain = await debug(TRIPLE, { noDebug: true });
    await expect(plain.request('kediSaveTrace', { path: TRACE })).rejects.toThrow('For a plain run, use "trace"');
  });

  test('is `save` in the terminal and save_trace for an agent', async () => {
    const model = await ModelServer.start({ text: 'Au' });
    const project = new Project(lines(MODEL, '[symbol] << Gold?', '> show: <symbol>', '> show: Done'));
    const input = 'break 4\ncontinue\nsave "my run"\n';
    const { stdout } = await commandLine(project, ['debug', 'main.kedi'], { input, env: model.env });
    expect(stdout).toMatch(/Saved .*my run\.keditrace: \d+ KiB, with 1 model call\./);
    expect(open(project.path('my run.keditrace')).call(1)?.answer).toBe('Au');

    const agent = await connectAgent(TRIPLE);
    await agent.debug('launch', { program: 'main.kedi' });
    expect(await agent.debug('save_trace', { path: TRACE })).toContain('with 0 model calls');
    expect(existsSync(agent.project.path(TRACE))).toBe(true);
  });
});
