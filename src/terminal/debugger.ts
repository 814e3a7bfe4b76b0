import { createInterface } from 'node:readline';
import { isSetUpOutput } from '../../worker/protocol/kedi-fields';
import { MAIN_LANE } from '../../worker/protocol/messages';
import type { FrontEnd, Host } from '../client/launch';
import type { LaunchArguments } from '../client/protocol';
import { type Stop, type StopOrEnd, Target } from '../client/target';
import type { Wait } from './commands/command';
import { execute } from './commands/table';
import { complete } from './completion';
import { Keyboard } from './keyboard';
import { bold, dim, styled } from './line';
import { ProgramInput } from './program-input';
import { Screen } from './screen';
import { isAfterEdit } from '../client/client';
import { Session } from './session';
import { reasonText, stopLines } from './views/stop';

const PROMPT = '(kedi) ';
/** A step that takes longer may be waiting for a lane whose stop the user has yet to see. */
const STEP_PRECEDENCE_MS = 500;

/** The terminal debugger. Its exit code is the program's, or 0 if it is left before the program has ended. */
export const debugProgram: FrontEnd = (host, config) => new TerminalDebugger(host, config).run();

/** Alternates between running the program and reading commands. */
class TerminalDebugger {
  private readonly screen: Screen;
  private readonly target: Target;
  private readonly session: Session;
  /** Undefined at the end of the input. */
  private readonly readCommand: () => Promise<string | undefined>;
  /** Only with a keyboard. */
  private readonly programInput: ProgramInput | undefined;
  private isRunning = true;
  /** Ctrl-C was pressed since the last prompt. */
  private isInterrupted = false;
  /** The adapter's latest console line during this command. It says some refusals there too. */
  private lastConsoleLine: string | undefined;

  constructor({ client, write, signal }: Host, config: LaunchArguments) {
    const screen = (this.screen = new Screen(write));
    this.target = new Target(client);
    const session = (this.session = new Session(this.target, screen, { ...config, stopOnEntry: true }));

    client.on('output', ({ category, output, data }) => {
      if (category === 'stdout' || category === 'stderr') screen.relay(category, output);
      else if (category !== 'telemetry' && !isSetUpOutput({ data }))
        screen.say([(this.lastConsoleLine = output.trimEnd())]);
    });

    if (!process.stdin.isTTY) {
      this.readCommand = pipedCommands(screen, PROMPT, signal);
      return;
    }
    const keyboard = new Keyboard(screen, signal);
    keyboard.onInterrupt = () => this.interrupt();
    this.readCommand = async () => {
      const line = await keyboard.readCommand(screen.render(bold(PROMPT)), (typed) => complete(session, typed));
      return line?.trim() === '' ? session.repeated : line;
    };
    // A program that we attach to has a terminal of its own.
    if (session.isAttached) return;
    const programInput = (this.programInput = new ProgramInput(keyboard, screen));
    client.serve('kediReadInput', ({ question }) => programInput.read(question));
    session.config.kediTerminal = true;
  }

  async run(): Promise<number> {
    const { target, session, screen } = this;
    await target.start(session.config, () =>
      session.setFilters(new Map(target.defaultFilters.map((filter) => [filter, undefined]))),
    );
    if (session.isAttached) screen.say(['Attached. The program pauses at its next statement.']);
    else if (this.programInput) screen.say([dim('Type "help" for the commands.')]);

    for (let wait: Wait | 'quit' = {}; wait !== 'quit'; wait = await this.runCommands()) {
      const halt = await this.waitForStop(wait);
      if (halt.kind === 'stopped') {
        await this.showStop(halt.stop).catch((error: unknown) => this.showError(error));
        continue;
      }
      const { exitCode } = halt;
      screen.say([exitCode === undefined ? 'The program is gone.' : `The program exited with code ${exitCode}.`]);
      if (!this.programInput) return exitCode ?? 0;
      await this.stayAfterEnd();
    }
    if (session.isAttached && !target.hasEnded) screen.say(['Detached. The program goes on.']);
    return target.exitCode ?? 0;
  }

  private async waitForStop({ stepping, passes, isRestart }: Wait): Promise<StopOrEnd> {
    const { target, programInput } = this;
    const nextStop = (): Promise<StopOrEnd> => {
      if (!stepping || stepping.runsNothing) return target.nextStop(undefined, stepping?.lane);
      const soon = AbortSignal.timeout(STEP_PRECEDENCE_MS);
      return target.nextStop(soon, stepping.lane).catch((error: unknown) => {
        if (soon.aborted) return target.nextStop();
        throw error;
      });
    };
    const halting = async (): Promise<StopOrEnd> => {
      for (;;) {
        const halt = await nextStop();
        if (halt.kind === 'ended' || this.isInterrupted) return halt;
        const movement = passes?.(halt.stop);
        if (!movement) return halt;
        try {
          await target.move(halt.stop.threadId, movement);
        } catch (error) {
          // As when a file was edited meanwhile.
          this.showError(error);
          if (target.standsAt(halt.stop)) return halt;
        }
      }
    };
    if (isRestart) programInput?.abandon();
    this.isRunning = true;
    const halt = await (programInput?.during(halting()) ?? halting());
    this.isRunning = false;
    return halt;
  }

  private async showStop(stop: Stop): Promise<void> {
    const { session, screen } = this;
    const { breakpoints } = session;
    const reason = reasonText(session, stop);
    session.look(stop);
    await breakpoints.removeTemporary(breakpoints.withIds(stop.hitBreakpointIds));
    screen.say(await stopLines(session, reason));
    this.programInput?.remind();
  }

  /** The adapter keeps the main lane's last values. */
  private async stayAfterEnd(): Promise<void> {
    const { session, target } = this;
    this.programInput?.abandon();
    await session.breakpoints.removeTemporary([]);
    const frames = await target.framesOf(MAIN_LANE);
    session.look(frames.length > 0 ? { reason: 'end', threadId: MAIN_LANE, frames } : undefined);
    this.screen.say([dim('You can still look at its values and "calls". Type "restart" or "quit".')]);
  }

  /** Runs commands until one leaves the stop. */
  private async runCommands(): Promise<Wait | 'quit'> {
    for (let line; (line = await this.readCommand()) !== undefined;) {
      this.isInterrupted = false;
      this.lastConsoleLine = undefined;
      try {
        const result = await execute(this.session, line);
        if (!Array.isArray(result)) return result;
        this.screen.say(result);
      } catch (error) {
        this.showError(error);
      }
    }
    return 'quit';
  }

  private showError(error: unknown): void {
    const { message } = error as Error;
    if (message !== this.lastConsoleLine) this.screen.say([styled('red', message)]);
    if (isAfterEdit(error) && !this.session.isAttached)
      this.screen.say([dim('Type "reload" to run the edit and return here.')]);
  }

  private interrupt(): void {
    const { screen } = this;
    // A pause cannot interrupt a call into C, so there has to be a way out.
    if (this.isInterrupted) return void process.emit('SIGINT');
    this.isInterrupted = true;
    if (this.session.runningLine) {
      screen.say(['Cancelling the line. Press Ctrl-C again to quit.']);
      return this.session.runningLine.abort();
    }
    const when = this.programInput?.isWaiting ? 'once you have answered' : 'at the next statement';
    screen.say([`${this.isRunning ? `Pausing ${when}.` : 'A command is still running.'} Press Ctrl-C again to quit.`]);
    if (this.isRunning) this.target.pause().catch((error: Error) => screen.say([error.message]));
  }
}

/** Gives the reader of command lines from a pipe. It echoes them, so that the output reads like a session. */
function pipedCommands(screen: Screen, prompt: string, signal: AbortSignal): () => Promise<string | undefined> {
  // Taken at once, since lines that come before the iterator exists are lost.
  const lines: AsyncIterator<string, undefined> = createInterface({
    input: process.stdin,
    crlfDelay: Infinity,
    signal,
  })[Symbol.asyncIterator]();
  return async () => {
    screen.endLine();
    const { value: line } = await lines.next();
    if (line !== undefined) screen.say([prompt + line]);
    return line;
  };
}
