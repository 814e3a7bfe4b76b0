import { win32 } from 'node:path';
import { expect, test } from 'vitest';
import { environmentName } from '../../base/platform';
import { realPath } from '../../src/run/source-file';
import { debug, FENCE, lines, refusal, Session, transcript, TRIPLE } from '../support';

test('an agent needs only generic launch fields, and may evaluate in any context with no frame', async () => {
  const session = new Session(lines('[data: dict] = `{"rows": [1, 2, 3]}`') + TRIPLE);
  await session.initialize({ adapterID: 'debugpy' });
  const extras = { type: 'python', request: 'launch', justMyCode: false, console: 'internalConsole' };
  await session.request('launch', { program: 'main.kedi', args: [], cwd: '.', stopOnEntry: false, ...extras });
  await session.setBreakpoints([3]);
  await session.request('configurationDone');
  const stop = await session.stopped();
  for (const context of ['repl', 'watch', 'hover', 'clipboard', 'variables', undefined]) {
    expect((await session.request('evaluate', { expression: 'amount', context })).result).toBe('14');
  }
  expect(await stop.evaluate('data')).toMatchObject({ namedVariables: 1, indexedVariables: 0 });
  expect(await stop.evaluate('data.rows')).toMatchObject({ namedVariables: 0, indexedVariables: 3 });
  for (const expression of ['absent', 'amount +', 'data.rows[9]']) {
    expect(await refusal(session, 'evaluate', { expression })).toMatch(/^\S+( \S+){3,}\.$/);
  }
  await stop.finish();
  expect(session.log.filter(({ body }) => JSON.stringify(body) === '{}')).toEqual([]);
  const standard = ['initialized', 'thread', 'stopped', 'continued', 'output', 'exited', 'terminated'];
  expect(transcript(session).filter((name) => !name.endsWith('()') && !standard.includes(name))).toEqual([]);
});

test('after the end, Copy Value gives the preview of a long text and says that it is cut', async () => {
  const session = await debug(lines('[essay: str] = `"line\\n" * 2000`', '> show: done'));
  await session.finished();
  const { result } = await session.request('evaluate', { expression: 'essay', context: 'clipboard' });
  expect(result).toMatch(/^'(line\\n)+\w*'<truncated>$/);
});

test('a restart is a new adapter, which runs the saved source and .env from the top', async () => {
  const program = lines(FENCE, 'import os', FENCE, '> show: first <`os.environ["COLOUR"]`>');
  const first = await debug({ 'main.kedi': program, '.env': 'COLOUR=red\n' }, { breakpoints: [4] });
  await first.stopped();
  first.project.write({ 'main.kedi': program.replace('first', 'second'), '.env': 'COLOUR=blue\n' });
  await first.request('disconnect', { restart: true });
  expect(first.outcome).toMatchObject({ stdout: '', stderr: '' });
  expect((await (await debug(first.project)).finished()).stdout).toBe('second blue\n');
});

test('on Windows, a drive letter, a separator or the case of a variable makes no difference', () => {
  // As Windows answers: the stored spelling, whatever the case of the question.
  const stored = ['C:\\', 'C:\\a', 'C:\\a\\b.kedi'];
  const realName = (path: string) => {
    const found = stored.find((name) => name.toLowerCase() === path.toLowerCase());
    if (!found) throw new Error('ENOENT');
    return found;
  };
  for (const file of ['b.kedi', 'deleted.kedi']) {
    for (const folder of ['C:\\a\\', 'c:\\a\\', 'c:/a/', 'C:/A/']) {
      expect(realPath(win32.resolve(folder + file), { paths: win32, realName })).toBe(`C:\\a\\${file}`);
    }
  }
  expect(environmentName('Path', 'win32')).toBe(environmentName('PATH', 'win32'));
  expect(environmentName('Path', 'linux')).not.toBe(environmentName('PATH', 'linux'));
});
