import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { lines, Project } from '../support';
import { expectAllGone } from '../support/processes';
import { documented } from './support/documented';
import { ensureEditor } from './support/install';
import { PATIENCE, Relay } from './support/relay';
import { sampleProject, SECRET } from './support/sample';

let prefix: string;
beforeAll(() => void (prefix = ensureEditor('helix')));

/** Opens a file in Helix, under a tmux server of its own. */
function openHelix(project: Project, relay: Relay, file = 'main.kedi') {
  const config = join(project.home, '.config', 'helix');
  mkdirSync(config, { recursive: true });
  writeFileSync(join(config, 'languages.toml'), documented('toml'));
  const PATH = `${relay.folder}:${process.env.PATH}`;
  const env = project.environment({ PATH, LANG: 'C.UTF-8', KEDI_PYTHON: pythonOf('pytest-venv') });
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-S', join(project.home, 'tmux'), ...args], { cwd: project.dir, env, encoding: 'utf8' });
  tmux('new', '-d', '-x', '140', '-y', '60', join(prefix, 'bin', 'hx'), file);
  onTestFinished(() => void tmux('kill-server'));

  const screen = () => expect.poll(() => tmux('capture-pane', '-p'), PATIENCE);
  const keys = (...names: string[]) => tmux('send-keys', ...names);
  // A terminal reads Escape and a key that follows at once as Alt, so each Escape is awaited on the screen.
  const escape = async (from: string) => {
    await screen().toContain(from);
    keys('Escape');
    await screen().not.toContain(from);
  };
  return { screen, keys, escape };
}

test('Helix, configured as the manual says, debugs a program through both model filters', async () => {
  const { project, model } = await sampleProject();
  const relay = new Relay(join(project.home, 'bin'));
  const { screen, keys, escape } = openHelix(project, relay);
  const expectStop = async (cause: string, line: number) => {
    expect(await relay.stop()).toBe(`${cause} at ${line}`);
    await screen().toMatch(new RegExp(`▶ +${line} `));
  };

  await screen().toContain('[country] = France');
  keys('3G', 'Space', 'G', 'b');
  await screen().toMatch(/[●◯] +3 /);
  await escape('Toggle breakpoint');
  keys(':debug-start launch main.kedi', 'Enter');
  await expectStop('entry', 1);

  keys('Space', 'G', 'c');
  await expectStop('breakpoint', 3);
  keys('v');
  await screen().toContain('count: int = 42');
  await screen().toContain("login: str = 'ada:<redacted>'");
  await escape('count: int = 42');

  keys('n');
  await expectStop('step', 4);
  keys('e');
  await expect.poll(() => relay.bodies('setExceptionBreakpoints'), PATIENCE).toHaveLength(1);
  keys('c');
  await expectStop('model_input', 5);
  expect(model.requests).toEqual([]);
  keys('v');
  await screen().toMatch(/rendered_input.*The capital of France/);
  await escape('rendered_input');
  keys('c');
  await expectStop('model_result', 5);
  expect(model.problems).toEqual([]);

  const firstRun = relay.processes();
  keys('r');
  await expectStop('entry', 1);
  const secondRun = relay.processes();
  keys('t');
  await expectAllGone([...firstRun, ...secondRun]);
  await screen().not.toContain('▶');
  expect(JSON.stringify(relay.bodies('output'))).toContain('ada:[REDACTED]');
  relay.expectCleanTraffic(SECRET);
});

test('Helix debugs a Python file, and its tests', async () => {
  const project = new Project({
    'test_app.py': lines('import kedi', 'def test_sum():', '    total = 42', '    assert total'),
  });
  const relay = new Relay(join(project.home, 'bin'));
  const { screen, keys, escape } = openHelix(project, relay, 'test_app.py');
  await screen().toContain('total = 42');
  keys(':debug-start launch test_app.py', 'Enter');
  expect(await relay.stop()).toBe('entry at 1');
  await screen().toMatch(/▶ +1 /);
  const firstRun = relay.processes();
  keys('4G', 'Space', 'G', 'b', 't');
  await expectAllGone(firstRun);
  await escape('Toggle breakpoint');

  keys(':debug-start pytest test_app.py', 'Enter');
  await screen().toMatch(/▶ +4 /);
  keys('Space', 'G', 'v');
  await screen().toContain('total: int = 42');
});
