import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { PYTHON, run } from '../support';
import { expectAllGone } from '../support/processes';
import { documented } from './support/documented';
import { ensureEditor } from './support/install';
import { PATIENCE, Relay } from './support/relay';
import { sampleProject, SECRET } from './support/sample';
import { type Action, buildExtension, Zed } from './support/zed';

beforeAll(() => {
  ensureEditor('zed');
  buildExtension();
});

test('Zed debugs a program through the extension, and follows its settings', async () => {
  const { project } = await sampleProject();
  // Zed has a network of its own, from which the model server is out of reach.
  expect(await run(project, { record: 'calls.jsonl' })).toMatchObject({ exitCode: 0 });
  const [entry] = JSON.parse(documented('json'));
  const debugWith = (fields: object) =>
    project.write({ '.zed/debug.json': JSON.stringify([{ ...entry, replay: 'calls.jsonl', ...fields }]) });
  debugWith({});
  project.write({ '.gitignore': 'node_modules\n' });
  const relay = new Relay(project.path('node_modules/.bin'));
  const onPath = new Relay(join(project.home, 'bin'));
  const zed = new Zed(project);
  zed.configure({ lsp: { 'kedi-lsp': { settings: { python_path: PYTHON }, binary: { path: '/unused/python3' } } } });
  await zed.open(onPath.folder);

  const send = (command: string, ...actions: Action[]) => relay.provoke(command, () => zed.act(...actions));
  const shown = () => expect.poll(() => relay.bodies('variables').flatMap((body) => body?.variables), PATIENCE);
  const launch = async (through: Relay) => {
    await zed.startDebugging();
    return (await vi.waitUntil(() => through.requests('launch')[0], PATIENCE)).arguments;
  };
  const endAtEntry = async (through: Relay) => {
    expect(await through.stop()).toBe('entry at 1');
    const processes = through.processes();
    await through.provoke('terminate', () => zed.act('debugger::Stop'));
    await expectAllGone(processes);
  };

  // The project's own debugger wins over the one on PATH.
  expect(await launch(relay)).toMatchObject({ program: project.path(), cwd: project.dir, python: PYTHON });
  expect(await relay.stop()).toBe('entry at 1');
  const set = await relay.provoke('setBreakpoints', () => {
    zed.click('editor');
    zed.act('editor::MoveToBeginning', 'editor::MoveDown', 'editor::MoveDown', 'editor::ToggleBreakpoint');
  });
  expect(set.breakpoints).toMatchObject([{ line: 3 }]);
  await send('continue', 'debugger::Continue');
  expect(await relay.stop()).toBe('breakpoint at 3');
  zed.click('variablesTab');
  await shown().toContainEqual(expect.objectContaining({ name: 'count', value: '42' }));
  await shown().toContainEqual(expect.objectContaining({ name: 'login', value: "'ada:<redacted>'" }));

  await send('next', 'debugger::StepOver');
  expect(await relay.stop()).toBe('step at 4');
  await send('stepBack', 'debugger::StepBack');
  expect(await relay.stop()).toBe('past, 1 back at 3');

  // Zed sorts the filters by id, so the list ends in model_input, model_rejected, model_result, raised and tool_call.
  const toggleFilter = (fromEnd: number) =>
    relay.provoke('setExceptionBreakpoints', () => {
      zed.click('breakpointsTab');
      const upwards = Array<Action>(fromEnd).fill('menu::SelectPrevious');
      zed.act('menu::SelectLast', ...upwards, 'debugger::ToggleEnableBreakpoint');
    });
  await toggleFilter(4);
  await toggleFilter(2);
  await send('continue', 'debugger::Continue');
  expect(await relay.stop()).toBe('model_input at 5');
  await send('continue', 'debugger::Continue');
  expect(await relay.stop()).toBe('model_result at 5');
  await shown().toContainEqual(expect.objectContaining({ name: 'result', type: 'dict' }));
  zed.screenshot('zed');

  const firstRun = relay.processes();
  await send('restart', 'debugger::Restart');
  // Each change comes a session early, so that Zed has read it by the next launch.
  zed.configure({ lsp: { 'kedi-lsp': { settings: { python_path: ' ' }, binary: { path: PYTHON } } } });
  debugWith({ cwd: undefined, kediAdapter: 'pydantic' });
  await endAtEntry(relay);
  await expectAllGone(firstRun);
  expect(JSON.stringify(relay.bodies('output'))).toContain('ada:[REDACTED]');
  relay.expectCleanTraffic(SECRET);

  rmSync(relay.command);
  expect(await launch(onPath)).toMatchObject({ cwd: project.dir, python: PYTHON, kediAdapter: 'pydantic' });
  const chosen = new Relay(join(project.home, 'chosen'));
  zed.configure({
    dap: { kedi: { binary: chosen.command } },
    lsp: { 'kedi-lsp': { binary: { path: '/bin/python-lsp' } } },
  });
  project.write({ 'app.py': 'import kedi\n' });
  debugWith({ program: '$ZED_WORKTREE_ROOT/app.py' });
  await endAtEntry(onPath);

  const last = await launch(chosen);
  expect(last).toMatchObject({ program: project.path('app.py') });
  expect(last).not.toHaveProperty('python');
  await endAtEntry(chosen);
});
