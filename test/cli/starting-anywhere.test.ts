import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitCall } from '../../src/launch/call-text';
import { commandLine, FENCE, lines, ModelServer } from '../support';

const TAG = lines(
  '~Ticket(id: int, title: str)',
  '@tag(text: str, weight: float = `1.5`, extra: Any = `None`) -> str:',
  '  = `repr((text, weight, extra, queue, limit, shout("a")))`',
  '@title(ticket: Ticket) -> str:',
  '  = `ticket.title`',
  '= never',
);
const FILES = { 'main.kedi': TAG, 'host.py': lines('queue = "lost"', 'limit = 1', 'shout = str.upper') };
const HINT =
  'hint: --model went to the program, which never read it. To give it to the debugger, put it before the file.\n';

test('--call, --set and --globals take Python literals exactly, also after a restart', async () => {
  const call = `tag("a, (b'", extra=(1, {2: 3}, 12345678901234567890), weight=2.0,)`;
  const options = ['--globals', 'host.py', '--set', 'queue="é=1"', '--set', 'limit=[3.0, None]', '--call', call];
  const result = `("a, (b'", 2.0, (1, {2: 3}, 12345678901234567890), 'é=1', [3.0, None], 'A')\n`;
  expect(await commandLine(FILES, ['run', ...options, 'main.kedi'])).toEqual({
    exitCode: 0,
    stdout: result,
    stderr: '',
  });
  const { stdout } = await commandLine(FILES, ['debug', ...options, 'main.kedi'], { input: 'restart\ncontinue\n' });
  expect(stdout.match(/Stopped in tag/g)).toHaveLength(2);
  expect(stdout).toContain(result);
  const record = await commandLine(FILES, ['run', '--call', 'title({"id": 1, "title": "Late"})', 'main.kedi']);
  expect(record.stdout).toBe('Late\n');
});

test.each([
  [['--call', 'tag("x"', 'main.kedi'], '--call must be one call'],
  [['--call', 'tags()', 'main.kedi'], '--call names no top-level procedure of the program, which has tag, title'],
  [['--call', 'tag("x", text="y")', 'main.kedi'], '--call has an argument too many'],
  [['--call', 'tag(x)', 'main.kedi'], "--call gives 'text' a value that is not a Python literal"],
  [['--set', 'city=Oslo', 'main.kedi'], `as in --set 'city="Oslo"'`],
  [['--set', 'city', 'main.kedi'], 'NAME=LITERAL'],
  [['--globals', 'gone.py', 'main.kedi'], 'there is no file gone.py'],
  [['--set', 'a=1', 'host.py'], 'only for a .kedi program'],
])('run %j is refused', async (words, message) => {
  expect(await commandLine(FILES, ['run', ...words])).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('--model is ours before the file and the program’s after it', async () => {
  const model = await ModelServer.start({ text: 'Moo.' });
  const program = lines('[cow] << What do cows say?', '= <cow> `args.model`');
  const words = ['run', '--model', 'openai:ours', 'main.kedi', '--model', 'theirs'];
  expect(await commandLine(program, words, { env: model.env })).toEqual({
    exitCode: 0,
    stdout: 'Moo. theirs\n',
    stderr: '',
  });
  expect(model.requests).toMatchObject([{ body: { model: 'ours' } }]);
});

test.each([
  ['main.kedi', '= done', HINT],
  ['main.kedi', '= `args.city`', HINT],
  ['main.kedi', '= `args.get("model")`', ''],
  ['main.kedi', lines(FENCE, 'from sys import argv', FENCE, '= `type(argv)`'), ''],
  ['app.py', 'import sys; print(sys.version)', HINT],
  ['app.py', 'import argparse; argparse.ArgumentParser().parse_known_args()', ''],
])('a hint follows %s only if it never read --model: %j', async (name, text, stderr) => {
  expect(await commandLine({ [name]: text }, ['run', name, '--model', 'x'])).toMatchObject({ exitCode: 0, stderr });
});

test('a call splits into the arguments that it was written from', () => {
  const argument = fc.jsonValue().map((value) => JSON.stringify(value));
  fc.assert(
    fc.property(fc.array(argument), argument, (positional, last) => {
      const parts = splitCall(`é(${[...positional, `key = ${last}`].join(' ,')})`);
      expect(parts).toEqual({ procedure: 'é', positional, named: [['key', last]] });
    }),
    { seed: 18 },
  );
});
