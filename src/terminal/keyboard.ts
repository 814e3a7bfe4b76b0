/**
 * Lines from the keyboard. Each is typed in a line editor of its own, which gets its keys from here. Keys that are
 * pressed while no editor is open wait unseen for the next command, so they never reach the program or a question.
 */
import { clearScreenDown, createInterface, cursorTo, emitKeypressEvents, type Key, moveCursor } from 'node:readline';
import { PassThrough } from 'node:stream';
import type { Screen } from './screen';

/** The words that could stand for the end of a line, and that end. */
export type Completions = [candidates: string[], typed: string];

interface Keypress {
  text: string | undefined;
  key: Key;
}

interface Editing {
  prompt: string;
  /** The prompt is the end of what is on the screen already. */
  isShown?: boolean;
  history?: string[];
  complete?: (line: string) => Promise<Completions>;
  /** Abandons the line. */
  signal?: AbortSignal;
}

const HISTORY_LINES = 1000;

const endsLine = ({ key }: Keypress): boolean => key.name === 'return' || key.name === 'enter';

export class Keyboard {
  /** Called on Ctrl-C, unless a command is being typed. */
  onInterrupt: () => void = () => undefined;
  /** Newest first. It is never saved, since a command may hold a secret. */
  private readonly history: string[] = [];
  private readonly typedAhead: Keypress[] = [];
  /** The keys that the open editor has yet to take. */
  private keys = this.typedAhead;
  private editor: { feed(): void; cancel(): void; close(): void } | undefined;
  private hasEnded = false;
  private previous: Key | undefined;
  private readonly output = process.stdout.isTTY ? process.stdout : process.stderr;

  constructor(
    private readonly screen: Screen,
    over: AbortSignal,
  ) {
    const { stdin } = process;
    const end = (): void => {
      this.hasEnded = true;
      this.editor?.close();
    };
    emitKeypressEvents(stdin);
    stdin.on('keypress', (text: string | undefined, key: Key) => this.onKeypress({ text, key }));
    stdin.on('end', end).on('error', end).setRawMode(true);
    over.addEventListener('abort', () => {
      end();
      stdin.setRawMode(false).pause();
    });
  }

  /** Undefined after Ctrl-D. */
  readCommand(prompt: string, complete: Editing['complete']): Promise<string | undefined> {
    this.screen.endLine();
    return this.edit(this.typedAhead, { prompt, complete, history: this.history });
  }

  /** A line for the program, of keys pressed from now on. Undefined after Ctrl-D, or once `signal` aborts. */
  async readReply(editing: Pick<Editing, 'prompt' | 'isShown' | 'signal'>): Promise<string | undefined> {
    const begun = this.typedAhead.splice(this.typedAhead.findLastIndex(endsLine) + 1);
    if (!begun.some(({ text }) => text)) return this.edit([], editing);
    // The rest of that command must not become the reply: "a" alone would approve a tool for the whole run.
    this.screen.say([
      'The program waits for input. First finish the command that you began, or erase it, and press Enter.',
    ]);
    const command = await this.edit(begun, { prompt: '(next stop) ', signal: editing.signal });
    if (command?.trim()) this.typedAhead.push({ text: command, key: {} }, { text: '\r', key: { name: 'return' } });
    return this.edit([], { ...editing, isShown: false });
  }

  private onKeypress(press: Keypress): void {
    const { key } = press;
    const isHalfOfCrlf = key.name === 'enter' && this.previous?.name === 'return';
    this.previous = key;
    if (isHalfOfCrlf) return;
    if (key.ctrl && key.name === 'c') {
      this.typedAhead.length = 0;
      if (this.editor && this.keys === this.typedAhead) this.editor.cancel();
      else this.onInterrupt();
      return;
    }
    this.keys.push(press);
    this.editor?.feed();
  }

  private edit(keys: Keypress[], editing: Editing): Promise<string | undefined> {
    const { prompt, isShown, history, complete, signal } = editing;
    const { screen, output } = this;
    if (this.hasEnded || signal?.aborted) return Promise.resolve(undefined);
    let isCompleting = false;
    let isOpen = true;
    let entered: string | undefined;

    const feed = (): void => {
      for (let press; isOpen && !isCompleting && (press = keys.shift());) readline.write(press.text, press.key);
    };
    const completer = (line: string, done: (error: null, completions: Completions) => void): void => {
      isCompleting = true;
      void complete?.(line).then((completions) => {
        if (isOpen) done(null, completions);
        isCompleting = false;
        feed();
      });
    };
    const readline = createInterface({
      input: new PassThrough(),
      output,
      terminal: true,
      prompt,
      history,
      historySize: history ? HISTORY_LINES : 0,
      completer: complete && completer,
    });
    const close = (): void => readline.close();
    const cancel = (): void => {
      if (readline.line === '') return screen.say(['Type "quit" or press Ctrl-D to leave.']);
      readline.write(null, { ctrl: true, name: 'e' });
      readline.write(null, { ctrl: true, name: 'u' });
    };
    readline.on('SIGTSTP', () => suspend(() => readline.prompt(true)));
    readline.on('line', (line) => {
      entered = line;
      close();
    });
    signal?.addEventListener('abort', close);

    this.keys = keys;
    this.editor = { feed, cancel, close };
    screen.atLineStart = true;
    screen.aroundTyping = (write) => {
      const { rows } = readline.getCursorPos();
      moveCursor(output, 0, -rows);
      cursorTo(output, 0);
      clearScreenDown(output);
      write();
      // The editor goes up by as many rows before it draws.
      output.write('\n'.repeat(rows));
      readline.prompt(true);
    };
    return new Promise((resolve) => {
      readline.once('close', () => {
        isOpen = false;
        signal?.removeEventListener('abort', close);
        this.editor = screen.aroundTyping = undefined;
        this.keys = this.typedAhead;
        if (entered === undefined) output.write('\n');
        resolve(entered);
      });
      if (!isShown) readline.prompt();
      feed();
    });
  }
}

/** Ctrl-Z, which a terminal in raw mode leaves to us. */
function suspend(redraw: () => void): void {
  process.stdin.setRawMode(false);
  // This returns once the shell has continued us.
  process.kill(process.pid, 'SIGTSTP');
  process.stdin.setRawMode(true);
  redraw();
}
