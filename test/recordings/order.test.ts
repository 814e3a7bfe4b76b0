/** Stored answers come in the order in which they arrived, and nothing waits for one that cannot come. */
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { calls, debugToStop, DONE, FENCE, lines, ModelServer, Project, run, Session } from '../support';
import { echoModel, lastFirst } from './support';

const program = (loop: string[], map: string[], between = '') =>
  lines(
    FENCE,
    'import queue, threading, time',
    'notes, done, lock, box = [], threading.Event(), threading.RLock(), queue.SimpleQueue()',
    FENCE,
    '@ask(n: int):',
    '  [note] << Part <n>.',
    '  = <note>',
    '> loop [n]: `range(4)`:',
    ...loop.map((line) => `  ${line}`),
    '> map:',
    ...map.map((line) => `  ${line}`),
    between,
    '> show: `"".join(note[5] for note in notes)`',
  );
const GATHER = '`notes.append(ask(n))`';
const COMBINE = '[whole] << Combine <notes> and <`", ".join({"oak", "elm", "ash", "fir", "yew", "box"})`>.';

test.each([
  ['asked before the map stage', ['[note] << Part <n>.'], ['`notes.append(note)`']],
  ['asked after slow Python', ['`pass`'], ['`time.sleep(0.03 * n)`', GATHER]],
])('answers %s are gathered as they first were, and so is a set', async (_, loop, map) => {
  const model = await echoModel(lastFirst);
  const project = new Project(program(loop, map, COMBINE));
  const recorded = await run(project, { record: 'calls.jsonl', env: model.env });
  expect(recorded).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await run(project, { replay: 'calls.jsonl', env: model.env })).toEqual(recorded);
});

test('an answer that first came after the slow Python of another does so again', async () => {
  const map = ['[note] = `ask(n)`', '`time.sleep(0.02 * n)`', '`notes.append(note)`', '> show: kept <n>'];
  const project = new Project(program(['`pass`'], map, COMBINE));
  const session = new Session(project);
  const model = await echoModel(async (prompt) => {
    const part = Number(/^Part (\d)/.exec(prompt)?.[1]);
    if (part < 3) await session.printed(`kept ${part + 1}`);
    return 0;
  });
  await session.launch({ noDebug: true, record: 'calls.jsonl', env: model.env });
  const recorded = await session.finished();
  expect(recorded.stdout).toMatch(/3210\n$/);
  expect(await run(project, { replay: 'calls.jsonl', env: model.env })).toEqual(recorded);
});

test('answers that arrive all at once, for lanes or for threads, are gathered as they first were', async () => {
  const model = await echoModel();
  const project = new Project(
    lines(
      ...[FENCE, 'from concurrent.futures import ThreadPoolExecutor', 'notes = []', FENCE],
      ...['@gather(n: int):', '  [note] << Thread <n>.', '  `notes.append(note)`'],
      ...['> loop [n]: `range(20)`:', '  [note] << Part <n>.', '> map:', '  `notes.append(note)`'],
      '`list(ThreadPoolExecutor(4).map(gather, range(4)))`',
      '> show: `notes`',
    ),
  );
  const recorded = await run(project, { record: 'calls.jsonl', env: model.env });
  expect(recorded.stdout.match(/\(\d+\)/g)).toHaveLength(24);
  expect(await run(project, { replay: 'calls.jsonl', env: model.env })).toEqual(recorded);
});

test('an edit that drops an earlier call, or has it wait for a later one, does not hang', async () => {
  const model = await echoModel(lastFirst);
  const project = new Project(program(['`pass`'], [GATHER]));
  await run(project, { record: 'calls.jsonl', env: model.env });
  const edits = [
    ['`n == 3 or notes.append(ask(n))`'],
    ['`n == 3 and done.wait()`', GATHER, '`n == 0 and done.set()`'],
    ['`n == 3 and box.get()`', GATHER, '`n == 0 and box.put(1)`'],
    [FENCE, 'while n == 3 and len(notes) < 3: time.sleep(0.01)', FENCE, GATHER],
    ['> loop: `n == 3 and len(notes) < 3`:', '  `time.sleep(0.01)`', GATHER],
    [FENCE, 'with lock: notes.append(ask(n))', FENCE],
  ];
  const outputs = [];
  for (const edit of edits) {
    project.write(program(['`pass`'], edit));
    outputs.push((await run(project, { replay: 'calls.jsonl', env: model.env })).stdout.trim());
  }
  expect(outputs).toEqual(['210', '2103', '2103', '2103', '2103', expect.stringMatching(/^\d{4}$/)]);
});

test('answers that came while the main lane ran Python do so again', async () => {
  const model = await ModelServer.start(calls('finish'), DONE);
  const project = new Project(
    lines(
      ...[FENCE, 'finished = []', FENCE],
      ...['@finish():', '  `finished.append(True)`', '  = ok', '> use: finish', '> approval: allow'],
      '[said] << Finish.',
      ...[FENCE, 'while not finished: pass', FENCE],
      '= <said>',
    ),
  );
  for (const mode of ['record', 'replay'])
    expect(await run(project, { [mode]: 'calls.jsonl', env: model.env })).toMatchObject({ stdout: 'done\n' });
});

test('lanes that overlapped, or waited unseen, do so again, also with a file of the first release', async () => {
  const model = await echoModel(lastFirst);
  const bodies = [
    [FENCE, 'while n == 3 and len(notes) < 3: pass', FENCE, GATHER],
    ['> loop: `n == 3 and len(notes) < 3`:', '  `pass`', GATHER],
    // No body's Python ends until every answer has come.
    [GATHER, FENCE, 'while len(notes) < 4: select.select([], [], [], 0.01)', FENCE],
  ];
  const finished = { exitCode: 0, stdout: expect.stringMatching(/^\d{4}\n$/) };
  for (const body of bodies) {
    const project = new Project(program(['`pass`'], body).replace('import queue', 'import select, queue'));
    for (const mode of ['record', 'replay'])
      expect(await run(project, { [mode]: 'calls.jsonl', env: model.env })).toMatchObject(finished);
    const path = project.path('calls.jsonl');
    writeFileSync(path, readFileSync(path, 'utf8').replace(/,"(address|during)":"[^"]*"|,"busy":\d+/g, ''));
    expect(await run(project, { replay: 'calls.jsonl', env: model.env })).toMatchObject(finished);
  }
});

test.skipIf(process.platform === 'win32')('a replay sees a file lock, and leaves `sleep` fit for a class', async () => {
  const model = await echoModel(lastFirst);
  const project = new Project(program(['`pass`'], [GATHER]));
  await run(project, { record: 'calls.jsonl', env: model.env });
  const body = [
    ...['import fcntl, pickle', 'type("Clock", (), {"sleep": pickle.loads(pickle.dumps(time.sleep))})().sleep(0)'],
    ...['with open("lock", "w") as file:', '    fcntl.flock(file, fcntl.LOCK_EX)', '    notes.append(ask(n))'],
  ];
  project.write(program(['`pass`'], [FENCE, ...body, FENCE]));
  expect((await run(project, { replay: 'calls.jsonl', env: model.env })).stdout).toMatch(/^\d{4}\n$/);
});

test('a restart reuses answers in their order, and a stopped lane holds back no other', async () => {
  const model = await echoModel(lastFirst);
  const source = program(['`pass`'], ['`pass`', GATHER, '> show: got <n>'], `${COMBINE}\n\`whole\``) + '= end\n';
  const last = source.trimEnd().split('\n').length;
  const { session } = await debugToStop(source, { breakpoints: [last], env: model.env });
  const first = session.output();
  await session.request('restart', { kediReuseAnswers: true });
  await session.stopped();
  expect([session.output(), model.prompts.length]).toEqual([first + first, 5]);

  await session.request('setBreakpoints', {
    source: { path: session.project.path('main.kedi') },
    breakpoints: [{ line: 11, condition: 'n == 3' }],
  });
  session.project.write(source.replace('got <n>', 'has <n>'));
  await session.request('restart', { kediReuseAnswers: true });
  const stop = await session.stopped();
  await session.printed('has 0');
  await stop.resume();
  expect((await session.finished()).stdout).toContain('has 2\nhas 1\nhas 0\nhas 3\n2103\n');
});
