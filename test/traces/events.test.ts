import { expect, onTestFinished, test } from 'vitest';
import { describePast } from '../../worker/inspector/history/past';
import { History } from '../../worker/protocol/history/history';
import { TraceFile } from '../../worker/protocol/trace/reader';
import { commandLine, DATA_PYTHON, fenced, lines, MODEL, ModelServer, Project } from '../support';

async function traced(files: Record<string, string>, env = {}) {
  const project = new Project(files);
  const outcome = await commandLine(project, ['run', '--trace', 'run.keditrace', Object.keys(files)[0]], { env });
  const trace = new TraceFile(project.path('run.keditrace'));
  onTestFinished(() => trace.close());
  const history = new History(trace);
  const valueAt = (moment: number, name: string) =>
    describePast(history.find(moment, history.event(moment).scope, name));
  return { outcome, trace, history, valueAt };
}

test('a plain run logs its calls and answers, the Python frame of its error, and full copies there and at the end', async () => {
  const essay = 'A long answer. '.repeat(400).trim();
  const model = await ModelServer.start({ text: essay });
  const source = lines(
    MODEL,
    '[rows: list] = `[{"id": n, "city": f"City {n}"} for n in range(500)]`',
    '[essay] << Write.',
    '> show: <`len(essay)`>',
    ...fenced('def share(count):', '    part = count - 500', '    return count / part', 'share(len(rows))'),
  );
  const { outcome, trace, history, valueAt } = await traced({ 'main.kedi': source }, model.env);
  expect(outcome).toMatchObject({ exitCode: 1, stdout: `${essay.length}\n` });

  const { moment, ended } = trace.call(1);
  expect([history.event(moment), history.event(ended)]).toMatchObject([
    { kind: 'call', phase: 'made', line: 3 },
    { kind: 'call', phase: 'ended', line: 3 },
  ]);
  expect(history.answerTo(1, 'essay')).toMatchObject({ line: 3, value: { value: essay } });

  const [error, ...others] = trace.entries('error');
  expect([error.type, others]).toEqual(['ZeroDivisionError', []]);
  expect(history.event(error.moment)).toMatchObject({ line: 8, scope: { frame: { name: 'share', isPython: true } } });
  expect(valueAt(error.moment, 'part').text).toBe('0');
  const lastCity = (at: number) => valueAt(at, 'rows').children.at(-1)[2].children[1]?.[2].text;
  expect([moment, error.moment, trace.ending.moment].map(lastCity)).toEqual([undefined, 'City 499', 'City 499']);
});

test('a Python program logs its queries above their callers, and its frames at an error', async () => {
  const source = lines(
    'import kedi',
    '@kedi.query',
    'def double(amount: int) -> int:',
    '    """kedi',
    '    [twice: int] = `amount * 2`',
    '    = `twice`',
    '    """',
    'def main():',
    '    found = [double(4)]',
    '    return found[1]',
    'main()',
  );
  const { outcome, trace, history, valueAt } = await traced({ 'app.py': source });
  expect(outcome.exitCode).toBe(1);
  const events = [...history.walk(0, 1)];
  expect(events.filter(({ kind }) => kind === 'statement').map(({ line }) => line)).toEqual([5, 6]);
  expect(events.find(({ kind }) => kind === 'return')).toMatchObject({
    value: { value: 8 },
    scope: { frame: { name: 'double', caller: { line: 9, scope: { frame: { name: 'main' } } } } },
  });
  const [error] = trace.entries('error');
  expect([error.type, history.event(error.moment).line]).toEqual(['IndexError', 10]);
  expect(valueAt(error.moment, 'found').children).toMatchObject([['0', 'index', { text: '8' }]]);
});

test('a frame is a whole table at the end, also when its first column is hidden', async () => {
  const source = lines(
    ...fenced('import pandas as pd'),
    '[users: Any] = `pd.DataFrame({"password": ["hunter" + "2xq"] * 300, "n": range(300)})`',
  );
  const project = new Project({ 'main.kedi': source });
  await commandLine(project, ['run', '--trace', 'run.keditrace', 'main.kedi'], {
    env: { KEDI_PYTHON: DATA_PYTHON },
  });
  const { stdout } = await commandLine(project, ['debug', 'run.keditrace'], {
    input: 'table users where n > 298\nquit\n',
  });
  expect(stdout).toMatch(/299 +<redacted> +299\n1 of 300 rows/);
});
