import { constants } from 'node:os';
import { secretsIn } from '../base/environment-secrets';
import { limits } from '../base/limits';
import { relaySignal, surviveConsoleInterrupt } from '../base/platform';
import { Secrets } from '../base/secrets';
import { KediError } from './errors';
import { EventBatch } from './event-batch';
import { Inspector } from './inspector/inspector';
import { PlainRecorder } from './inspector/plain-recorder';
import type { Recorder } from './inspector/recorder';
import { reportOf } from './interpreter/core/failures';
import { openPythonFile } from './interpreter/features/modules/python-files';
import { programOptions, runProgram } from './interpreter/program';
import { type Host, Run } from './interpreter/run';
import { openStore } from './models/recording/stores';
import type { Site } from './interpreter/state';
import { writeAll, writeTagged } from './output';
import type { EventId } from './protocol/history/events';
import { drainMarker, followsOutput, type RunRequest, type SupervisorApi, type WorkerEvent } from './protocol/messages';
import { originMarker } from './protocol/output-origin';
import { type SentBlock, sentBlock } from './protocol/trace/messages';
import { Bridge } from './python/bridge';
import { crashBehind, type KernelExit, type KernelProcess } from './python/kernel-process';
import { Terminal } from './terminal';
import { feedTrace } from './trace-feed';
import { hintOnUnreadOptions } from './unread-options';

export { evaluateKept } from './inspector/evaluation/after-run';

/** What `input()` says. */
const END_OF_INPUT = 'EOF when reading a line';
const NO_INPUT = 'The debug console gives a program no input: set "console": "integratedTerminal" in the launch';

/** Joins the interpreter, Python and the inspector for one run, and sees it to its end. */
export class Execution {
  readonly inspector?: Inspector;
  /** The inspector, or in a plain run with a trace the part of it that keeps the history. */
  private readonly recorder?: Recorder;
  readonly terminal = new Terminal((event) => this.report(event));
  private readonly run: Run;
  private readonly secrets: Secrets;
  private readonly addedSecrets: string[] = [];
  private readonly marker: Buffer;
  private readonly originMarker: Buffer;
  /** How often each `> show:` has written with a tag. */
  private readonly showRuns = new WeakMap<Site['at'], number>();
  private readonly batch = new EventBatch((events) => this.supervisor.reportAll(events));
  private hasStarted = false;
  private ended = false;
  /** Whether the supervisor knows the environment as it is now. */
  private isPlaceShared = false;
  private lastMoment?: EventId;
  private passedSignal?: NodeJS.Signals;
  /** Settles once the supervisor, which masks the output, knows every secret that we do. */
  private secretsShared = Promise.resolve();

  constructor(
    private readonly request: RunRequest,
    private readonly supervisor: SupervisorApi,
    earlyKernel?: KernelProcess,
  ) {
    for (const name of Object.keys(process.env)) setVariable(name, null);
    Object.assign(process.env, request.env);
    process.chdir(request.cwd);
    this.secrets = new Secrets(request.secrets);
    this.marker = drainMarker(request.nonce);
    this.originMarker = originMarker(request.nonce);

    const python: Bridge = new Bridge({
      choosePython: () => supervisor.choosePython(),
      provideSandbox: (choice) => supervisor.provideSandbox(choice),
      earlyKernel,
      configuration: () => [
        request.source.path,
        request.args,
        programOptions(request.args),
        limits.pythonMessageBytes,
        python.addCallback(this.run.lanes.interrupts),
        python.addCallback({ call: () => this.secretsShared.then(() => null) }),
      ],
      readInput: request.terminal?.relaysInput ? () => this.terminal.readInput() : undefined,
      watchesArgv: Boolean(request.passedOptions?.length),
      raised: (error) => this.explain(error),
      dotenv: { ...request.dotenv, file: request.envFile },
      dotenvRead: (variables) => {
        this.addSecrets(variables);
        return this.secretsShared;
      },
      imported: request.debug && ((path, content) => openPythonFile(this.run.loader, path, content)),
      environmentChanged: (name, value) => this.adoptVariable(name, value),
      died: (exit) => this.end(this.reportDeath(exit)),
    });
    const host: Host = {
      loadSource: (...file) => supervisor.loadSource(...file),
      parseFragment: (source, isStatement) => supervisor.parseFragment(source, isStatement),
      parseText: (text, path) => supervisor.parseText(text, path),
      parseDefinition: (fileText, definition) => supervisor.parseDefinition(fileText, definition),
      write: (text, site) => this.write(text, site),
      writeError: (text) => this.report({ kind: 'output', category: 'stderr', text }),
      reportResult: (result) => this.report({ kind: 'suiteResult', result }),
      writeNote: (text) => {
        this.report({ kind: 'output', category: 'console', text });
        const entry = { kind: 'output', category: 'console', text, atMs: this.run.calls.now() } as const;
        if (this.recorder) this.report({ kind: 'entry', entry });
      },
      approve: async (call) => request.terminal && this.terminal.approve(call),
      addSecrets: (named) => this.addSecrets(named),
      secretsMasked: () => this.secretsShared,
      blank: (text) => this.secrets.blank(text),
    };
    this.run = new Run(request, host, python);
    const report = (event: WorkerEvent): void => this.report(event);
    if (request.debug) this.recorder = this.inspector = new Inspector(this.run, this.secrets, report);
    else if (request.trace) this.recorder = new PlainRecorder(this.run, this.secrets, report);
    if (!this.recorder) return;
    this.run.listen(this.recorder);
    report({ kind: 'clock', startedAt: Date.now() - this.run.calls.now() });
    if (request.trace) feedTrace(this.recorder.history, report);
  }

  async prepare(): Promise<void> {
    const { store, isEmpty } = await openStore(this.request, this.secrets, (event) => this.report(event));
    this.run.calls.recording = store;
    this.run.python.reportsWaits = !isEmpty;
    const { source, main, globals } = this.request;
    if (main || source.program.usesPython || typeof globals === 'string') await this.run.python.start();
  }

  /** Says whether there is a Python to take the signal. */
  passSignal(signal: NodeJS.Signals, toChildren: boolean): boolean {
    const { pid } = this.run.python;
    if (!this.hasStarted || pid === undefined) {
      this.run.lanes.interrupts.abandon();
      this.recorder?.history.flush();
      return false;
    }
    this.passedSignal = signal;
    relaySignal(signal, toChildren ? 'group' : pid);
    this.run.lanes.interrupts.signalled();
    return true;
  }

  async start(): Promise<void> {
    this.hasStarted = true;
    if (this.request.terminal?.relaysInput === false) surviveConsoleInterrupt();
    await this.inspector?.breakpointsInstalled;
    const exitCode = await runProgram(this.run);
    const { passedOptions = [] } = this.request;
    if (passedOptions.length > 0 && !this.passedSignal)
      this.run.host.writeError(await hintOnUnreadOptions(this.run, passedOptions));
    this.lastMoment = await this.recorder?.logEnd();
    const last = await this.inspector?.finish();
    const exit = await this.run.python.close();
    await this.run.calls.outsideAgents?.close();
    this.end(exit && exit.code !== 0 ? this.reportDeath(exit) : exitCode, last);
  }

  addCost(dollars: number): void {
    this.run.calls.spending?.add(dollars);
  }

  /** For Save Trace. */
  historyBlocks(): SentBlock[] {
    return this.inspector?.history.blocks().map(sentBlock) ?? [];
  }

  private end(exitCode: number, last?: Awaited<ReturnType<Inspector['finish']>>): void {
    const kept = last && { ...last.kept, secrets: [...this.request.secrets, ...this.addedSecrets] };
    const history = { moment: this.lastMoment, blocks: this.historyBlocks() };
    this.report({ kind: 'ended', exitCode, snapshot: last?.snapshot, kept, history });
    this.ended = true;
  }

  /** For the errors whose remedy lies in the editor. */
  private explain(error: KediError): void {
    const { type, message, syntax } = error;
    if (syntax) {
      const { path, ...place } = syntax;
      this.report({ kind: 'syntaxError', path, diagnostic: { message: `${type}: ${message}`, hint: '', ...place } });
    } else if (type === 'EOFError' && message === END_OF_INPUT && !this.request.terminal) {
      error.message += `. ${NO_INPUT}`;
      // Python reports the error of a Python program, in its own words.
      if (this.request.main) this.run.host.writeNote(`${NO_INPUT}.\n`);
    }
  }

  /** Gives the run's exit code. */
  private reportDeath({ code, signal }: KernelExit): number {
    if (this.passedSignal) this.run.lanes.interrupts.abandon();
    // The signal's default action, or a handler's `os._exit`.
    if (this.passedSignal && (!signal || signal === this.passedSignal))
      return code ?? 128 + constants.signals[this.passedSignal];
    const cause = signal ? `the signal ${signal}` : crashBehind(code);
    // A Python program may end itself with `os._exit`.
    if (this.request.main && code !== null && !cause) return code;
    const how = cause ? `was ended by ${cause}` : `exited with code ${code}`;
    const error = new KediError('PythonExited', `Python ${how} before the program had finished`);
    this.run.host.writeError(reportOf(error, this.run.lanes.main.site));
    return code ?? (this.request.main && signal ? 128 + constants.signals[signal] : 1);
  }

  private adoptVariable(name: string, value: string | null): void {
    setVariable(name, value);
    this.isPlaceShared = false;
    this.addSecrets({ [name]: value });
  }

  private addSecrets(named: Record<string, unknown>): void {
    const texts = Object.entries(named).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
    const added = this.secrets.add(secretsIn(Object.fromEntries(texts)).map(({ value }) => value));
    if (added.length === 0) return;
    this.addedSecrets.push(...added);
    this.report({ kind: 'secrets', added });
    this.secretsShared = this.supervisor.catchUp();
  }

  private write(text: string, site?: Site): void {
    if (this.ended) return;
    const history = this.recorder?.history;
    const runs = site && history ? (this.showRuns.get(site.at) ?? 0) : Infinity;
    if (!site || !history || runs >= limits.linkedShows) return writeAll(1, Buffer.from(text));
    this.showRuns.set(site.at, runs + 1);
    const origin = {
      path: site.scope.activation.module.source.path,
      line: site.at.line,
      moment: history.momentOf(site),
    };
    writeTagged(this.originMarker, text, origin);
  }

  private report(event: WorkerEvent): void {
    if (this.ended) return;
    if (event.kind === 'call' && !this.isPlaceShared) {
      const { cwd, envFile } = this.request;
      this.supervisor.report({ kind: 'place', place: { cwd, envFile, env: { ...process.env } as RunRequest['env'] } });
      this.isPlaceShared = true;
    }
    // A snippet may call tools by the hundred, and each report holds the whole record.
    const isFromSnippet = event.kind === 'call' && event.call.state === 'running' && event.call.tools.at(-1)?.parent;
    if ((isFromSnippet || this.inspector?.isReturning) && this.batch.add(event)) return;
    this.batch.flush();
    // The run may be ended from outside right after these.
    if (event.kind === 'stopped' || event.kind === 'ended') this.recorder?.history.flush();
    if (followsOutput(event)) for (const descriptor of [1, 2] as const) writeAll(descriptor, this.marker);
    this.supervisor.report(event);
  }
}

function setVariable(name: string, value: string | null): void {
  if (value === null) Reflect.deleteProperty(process.env, name);
  else process.env[name] = value;
}
