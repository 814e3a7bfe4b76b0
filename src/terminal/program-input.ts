import type { Keyboard } from './keyboard';
import { bold, dim } from './line';
import type { Screen } from './screen';

interface Request {
  question?: string;
  answer(reply: { text?: string }): void;
}

/**
 * What the program asks of the keyboard: a line for `input()`, or the answer to a question. It is asked only while
 * the debugger has no prompt of its own, so that a command cannot be taken for a reply.
 */
export class ProgramInput {
  private request: Request | undefined;
  private asking: AbortController | undefined;
  private isProgramRunning = false;

  constructor(
    private readonly keyboard: Keyboard,
    private readonly screen: Screen,
  ) {}

  get isWaiting(): boolean {
    return this.request !== undefined;
  }

  read(question?: string): Promise<{ text?: string }> {
    this.abandon();
    return new Promise((answer) => {
      this.request = { question, answer };
      if (this.isProgramRunning) void this.ask(this.request);
      else this.remind();
    });
  }

  /** Lets the program read the keyboard until `running` settles. */
  async during<Result>(running: Promise<Result>): Promise<Result> {
    this.isProgramRunning = true;
    if (this.request) void this.ask(this.request);
    try {
      return await running;
    } finally {
      this.isProgramRunning = false;
      this.asking?.abort();
    }
  }

  remind(): void {
    if (this.request) this.screen.say([dim('Another lane waits for input. You will be asked when you go on.')]);
  }

  /** For a run that is over. */
  abandon(): void {
    this.asking?.abort();
    this.request?.answer({});
    this.request = undefined;
  }

  private async ask(request: Request): Promise<void> {
    const { screen, keyboard } = this;
    const { signal } = (this.asking = new AbortController());
    if (request.question !== undefined) screen.endLine();
    const { atLineStart, programLine, columns } = screen;
    // The editor redraws from the start of the cursor's row.
    const shownPart = programLine.slice(programLine.length - (programLine.length % columns));
    const ownPrompt = atLineStart ? programLine : shownPart;
    const prompt = request.question === undefined ? ownPrompt : screen.render([bold(request.question.trimEnd()), ' ']);
    const line = await keyboard.readReply({ prompt, isShown: !atLineStart, signal });
    if (signal.aborted) return;
    screen.programLine = '';
    this.request = undefined;
    request.answer(line === undefined ? {} : { text: `${line}\n` });
  }
}
