import { describe, expect, test } from 'vitest';
import { calls, CommandLine, DONE, lines, ModelServer, Pty, TRIPLE, WAIT_FOR_GO } from '../support';

const DEBUG = ['debug', 'main.kedi'];
const COLOUR = /\x1b\[\d+m/;
const [CTRL_C, CTRL_D, UP] = ['\x03', '\x04', '\x1b[A'];

/** Types each entry's keys, and waits for its text. */
async function play(pty: Pty, ...script: [keys: string, awaited: string | RegExp][]) {
  for (const [keys, awaited] of script) {
    pty.type(keys);
    await pty.waitFor(awaited);
  }
}

describe.runIf(Pty.isAvailable)('on a terminal', () => {
  test('Enter repeats, Tab completes, Up recalls, and the prompt outlasts the program', async () => {
    const pty = new Pty(TRIPLE + lines('[place: Any] = `{"city": "Oslo"}`', '`import sys; sys.exit(3)`'), DEBUG);
    await play(
      pty,
      ['', '(kedi) '],
      ['n\r\n', 'main.kedi:5 (step)'],
      ['\r', 'main.kedi:6 (step)'],
      ['tbr\ttri\t\r', 'Breakpoint 1 in triple'],
      ['b ma\t9\r', 'Breakpoint 2 at main.kedi:9'],
      ['c\r', /\(breakpoint 1\)[^]*\(kedi\) /],
      ['p amo\t\r', 'amount: int = 14'],
      [`${UP}${UP}\r`, /\(breakpoint 2\)[^]*\(kedi\) /],
      ['p pla\t.c\t\r', /place.city: str = 'Oslo'\n[^]*\(kedi\) /],
      ['nonsense', 'nonsense'],
      [`${CTRL_C}c\r`, 'The program exited with code 3.'],
      ['outcome\r', 'outcome: int = 42'],
      ['n\r', 'The program has ended.'],
      ['restart\r', '(entry)'],
      ['c\rc\r', 'The program exited with code 3.'],
    );
    pty.type(CTRL_D);
    expect(await pty.exitCode()).toBe(3);
    expect(pty.raw).toMatch(COLOUR);
  });

  test('escape sequences of a model stay text, NO_COLOR holds, and Ctrl-C pauses', async () => {
    const model = await ModelServer.start({ text: 'a\x1b]0;title\x07\x1b[31mb' });
    const program = lines(
      '> model: openai:m',
      '[said] << Speak.',
      '> show: <said>',
      '> loop [i]: `range(10**12)`:',
      '  [word] = again',
    );
    const pty = new Pty(program, DEBUG, { ...model.env, NO_COLOR: '1' });
    const escaped = 'a\\x1b]0;title\\x07\\x1b[31mb';
    await play(
      pty,
      ['', '(kedi) '],
      ['continue\r', escaped],
      [CTRL_C, /Stopped in <program> at main.kedi:\d \(pause\)[^]*\(kedi\) /],
      ['p said\r', escaped],
      ['answer\r', escaped],
      ['calls 1\r', escaped],
    );
    pty.type(CTRL_D);
    expect(await pty.exitCode()).toBe(0);
    expect(pty.raw).not.toMatch(COLOUR);
    expect(pty.raw).not.toContain('\x07');
  });

  test('input() and approvals get what is typed for them, and nothing else', async () => {
    const model = await ModelServer.start(calls('burn'), DONE);
    const program = lines(
      '> model: openai:m',
      '@burn():',
      '  > show: burning',
      '  = warm',
      WAIT_FOR_GO,
      '[name] = `input("Name? ")`',
      '```',
      'try: input("More? ")',
      'except EOFError: print("no more")',
      '```',
      '> use: burn',
      '[said] << Go.',
      '> show: <said>, <name>',
    );
    const pty = new Pty(program, DEBUG, model.env);
    await play(pty, ['', '(kedi) '], ['b 7\rc\rbt\rp na', 'waiting\n']);
    pty.project.write({ go: '' });
    await play(
      pty,
      ['', '(next stop) p na'],
      ['me\r', 'Name? '],
      ['Ada\r', /\(breakpoint 1\)[^]*#0 <program>[^]*\nname: str = 'Ada'\n[^]*\(kedi\) /],
      [`${UP}${UP}${UP}\r`, 'More? '],
      // A program's prompt is output, which comes just before its read, so the key may fall between the two.
      [CTRL_C, /Pausing [^]*More\? /],
      [CTRL_D, /\(pause\)[^]*\(kedi\) /],
      ['c\r', /tool burn[^]*Allow it\?.*: /],
      [CTRL_C, /Pausing once you have answered[^]*\[N\]o: /],
      ['y\r', /burning\n[^]*Stopped in [^]*\(kedi\) /],
      ['c\r', /done, Ada\n[^]*\(kedi\) /],
    );
    pty.type('q\r');
    expect(await pty.exitCode()).toBe(0);
    expect(pty.text).toContain('Name? Ada\n');
    expect(pty.text).toContain('no more\n');
  });

  test('leaving a program that we attached to lets it go on', async () => {
    const running = new CommandLine(TRIPLE, ['run', '--listen', '0', '--wait', 'main.kedi']);
    await expect.poll(() => running.stderr, { timeout: 20_000 }).toMatch(/port \d+/);
    const pty = new Pty(running.project, ['attach', /port (\d+)/.exec(running.stderr)![1]]);
    await play(
      pty,
      ['', /Stopped in <program> at main.kedi:1[^]*\(kedi\) /],
      ['b 3\rc\r', 'changed  total: int = 42'],
      ['restart\r', 'cannot restart'],
      ['quit\r', 'Detached. The program goes on.'],
    );
    expect(await pty.exitCode()).toBe(0);
    expect(await running.finished()).toMatchObject({ exitCode: 0, stdout: 'Three times over makes 42.\n' });
  });
});
