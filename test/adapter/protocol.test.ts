import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { debugToStop, lines, Project, refusal, Session, transcript, TRIPLE } from '../support';

test('initialize comes first and once, announces what works, and is followed by initialized', async () => {
  const session = new Session();
  expect(await refusal(session, 'threads')).toContain('"initialize"');
  expect(await refusal(session, 'initialize', { linesStartAt1: 'yes' })).toContain('"linesStartAt1"');
  const { body } = await session.send('initialize', { adapterID: null, pathFormat: null });
  expect(body).toMatchObject({
    supportsConfigurationDoneRequest: true,
    supportsTerminateRequest: true,
    supportsEvaluateForHovers: true,
    supportsExceptionInfoRequest: true,
    supportsDelayedStackTraceLoading: true,
    supportsSingleThreadExecutionRequests: true,
    exceptionBreakpointFilters: [
      { filter: 'exceptions', default: true },
      { filter: 'model_input', label: 'Before model dispatch', default: false },
      { filter: 'model_result', label: 'After model result', default: false },
      { filter: 'model_rejected', label: 'Answer rejected', default: false },
      { filter: 'tool_call', label: 'Inside tool calls', default: false },
      { filter: 'raised', label: 'Every raise in Python', default: false },
      { filter: 'model_code', label: "Before a model's code runs", default: false },
    ],
  });
  expect(await refusal(session, 'initialize')).toContain('already');
  expect(transcript(session).slice(2, 4)).toEqual(['initialize()', 'initialized']);
});

test('each bad request gets one failure, and the stop survives them all', async () => {
  const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [2] });
  const bad: [string, unknown, string][] = [
    ['stepInTargets', { frameId: 1 }, 'does not support'],
    ['constructor', {}, 'does not support'],
    ['launch', { program: 'main.kedi' }, 'already launched'],
    ['next', {}, '"threadId" is required'],
    ['next', { threadId: '1' }, '"threadId" must be an integer'],
    ['next', { threadId: 99 }, 'no thread 99'],
    ['pause', 'now', '"arguments" must be an object'],
    ['stackTrace', { threadId: 1, levels: -1 }, '"levels" must not be negative'],
    ['scopes', { frameId: 9999 }, 'no frame 9999'],
    ['variables', { variablesReference: 9999 }, 'no variable reference 9999'],
    ['exceptionInfo', { threadId: 1 }, 'not stopped at an error'],
    ['setBreakpoints', { source: {}, breakpoints: [{ line: 1.5 }] }, '"breakpoints[0].line" must be an integer'],
    ['setExceptionBreakpoints', { filters: ['uncaught'] }, 'exceptions, model_input, model_result'],
    ['source', { source: { path: process.execPath }, sourceReference: 0 }, 'has not loaded'],
  ];
  const from = session.log.length;
  for (const [command, args, explanation] of bad) expect(await refusal(session, command, args)).toContain(explanation);
  expect(transcript(session, from)).toEqual(bad.map(([command]) => `${command}()`));
  expect(await stop.locals()).toEqual({ amount: '14' });
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'Three times over makes 42.\n', stderr: '' });
  expect(session.log.map(({ seq }) => seq)).toEqual(session.log.map((_, index) => index + 1));
});

test('the run starts once launch and configurationDone have both come, in either order', async () => {
  const session = new Session(TRIPLE);
  await session.initialize();
  expect((await session.send('threads', [])).body).toEqual({ threads: [{ id: 1, name: 'Kedi main' }] });
  await session.setBreakpoints([7]);
  expect(await session.send('configurationDone', null)).not.toHaveProperty('body');
  const from = session.log.length;
  await session.request('launch', { program: 'main.kedi', stopOnEntry: false, env: [], cwd: null });
  expect((await session.stopped()).line).toBe(7);
  expect(transcript(session, from).slice(0, 4)).toEqual(['output', 'launch()', 'thread', 'stopped']);
});

test('a move is answered, then continued, then stopped, and expires the references of the last stop', async () => {
  const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [2] });
  const [locals] = await stop.scopes();
  const from = session.log.length;
  const next = await stop.next();
  expect(transcript(session, from).slice(0, 3)).toEqual(['next()', 'continued', 'stopped']);
  await next.locals();
  await expect(stop.scopes()).rejects.toThrow('no frame');
  await expect(session.children(locals)).rejects.toThrow('no variable reference');
  await next.finish();
  for (const command of ['continue', 'next', 'stepIn', 'stepOut', 'pause']) {
    expect(await refusal(session, command, { threadId: 1 })).toContain('has ended');
  }
});

test('a client that counts from 0 and speaks in URIs is answered in kind', async () => {
  const name = 'a 100% #1 çay.kedi';
  const session = new Session({ [name]: TRIPLE });
  const path = pathToFileURL(session.project.path(name)).href;
  await session.initialize({ linesStartAt1: false, columnsStartAt1: false, pathFormat: 'uri' });
  expect(await refusal(session, 'launch', { program: 'file://elsewhere/a.kedi' })).toContain('on this machine');
  await session.request('launch', { program: path, stopOnEntry: false });
  const { breakpoints } = await session.request('setBreakpoints', { source: { path }, breakpoints: [{ line: 1 }] });
  expect(breakpoints).toMatchObject([{ verified: true, line: 1 }]);
  await session.request('configurationDone');
  expect((await session.stopped()).frames).toMatchObject([
    { name: 'triple', line: 1, column: 2, source: { name, path } },
    { name: '<program>', line: 5, column: 0 },
  ]);
  expect(await session.request('source', { source: { path }, sourceReference: 0 })).toEqual({ content: TRIPLE });
});

test('a link and its target are one source, reported as the client spelled it', async () => {
  const project = new Project({
    'real/main.kedi': lines('> import: helper', '> show: <greeting>'),
    'real/helper.kedi': lines('[greeting] = hello', '> export: *'),
  });
  symlinkSync(project.path('real'), project.path('link'), 'junction');
  const { session, stop } = await debugToStop(project, { program: 'link/main.kedi', stopOnEntry: true });
  expect((await stop.stepIn()).frames[0].source?.path).toBe(project.path(join('link', 'helper.kedi')));
  await session.setBreakpoints([2], 'real/main.kedi');
  await stop.resume();
  expect((await session.stopped()).frames[0]).toMatchObject({
    line: 2,
    source: { path: project.path('real/main.kedi') },
  });
});
