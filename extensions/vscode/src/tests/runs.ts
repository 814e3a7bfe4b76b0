/** Runs the chosen items, one session after another, and shows each result as the adapter reports it. */
import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { detailsOf, scoreText, type SuiteResult } from '../../../../worker/protocol/suites';
import { DEBUG_TYPE } from '../adapter';
import { saveSources } from '../saving';
import { childrenOf, type Target, type TestTree } from './tree';

/** One launch. `waiting` has the items of which it has yet to give a result. */
interface Job {
  file: vscode.TestItem;
  fields: { test: string | true } | { eval: string; row?: number };
  waiting: Set<vscode.TestItem>;
}

interface Running extends Job {
  run: vscode.TestRun;
  token: vscode.CancellationToken;
  /** What the session has written to standard error, or why it did not start. */
  errors: string;
  ended(): void;
}

export class TestRuns {
  /** By the `kediTestRun` of its configuration. */
  private readonly running = new Map<unknown, Running>();

  constructor(
    private readonly controller: vscode.TestController,
    private readonly tree: TestTree,
  ) {}

  listen(): vscode.Disposable {
    return vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: (session) => {
        const job = this.running.get(session.configuration.kediTestRun);
        if (!job) return undefined;
        job.token.onCancellationRequested(() => vscode.debug.stopDebugging(session));
        return {
          onDidSendMessage: (message: DebugProtocol.Event & DebugProtocol.Response) => this.hear(job, message),
          onWillStopSession: () => job.ended(),
          onExit: () => job.ended(),
        };
      },
    });
  }

  async run(request: vscode.TestRunRequest, token: vscode.CancellationToken, noDebug: boolean): Promise<void> {
    const chosen = request.include ?? childrenOf(this.controller.items);
    // Results name their lines, so the items must be those of the text that runs.
    for (const uri of new Set(chosen.flatMap((item) => item.uri ?? []))) {
      await saveSources(uri.fsPath);
      await this.tree.read(uri);
    }
    const run = this.controller.createTestRun(request);
    const jobs = chosen.flatMap((item) => this.jobsFor(item, request.exclude ?? []));
    for (const { waiting } of jobs) for (const item of waiting) run.enqueued(item);
    try {
      for (const job of jobs) if (!token.isCancellationRequested) await this.launch(job, run, token, noDebug);
    } finally {
      run.end();
    }
  }

  private jobsFor(item: vscode.TestItem, excluded: readonly vscode.TestItem[]): Job[] {
    if (excluded.includes(item)) return [];
    const target = this.tree.targets.get(item);
    if (target) {
      const { kind, name, row } = target;
      const file = kind === 'row' ? item.parent?.parent : item.parent;
      const fields = kind === 'case' ? { test: name } : { eval: name, row };
      return file ? [{ file, fields, waiting: new Set([item]) }] : [];
    }
    const children = childrenOf(item.children);
    const cases = children.filter((each) => (this.tree.targets.get(each) as Target).kind === 'case');
    const together = cases.some((each) => excluded.includes(each)) ? [] : cases;
    const apart = children.filter((each) => !together.includes(each)).flatMap((each) => this.jobsFor(each, excluded));
    return together.length > 0 ? [{ file: item, fields: { test: true }, waiting: new Set(together) }, ...apart] : apart;
  }

  private async launch(
    job: Job,
    run: vscode.TestRun,
    token: vscode.CancellationToken,
    noDebug: boolean,
  ): Promise<void> {
    const uri = job.file.uri as vscode.Uri;
    const kediTestRun = randomUUID();
    const running: Running = { ...job, run, token, errors: '', ended: () => undefined };
    const ended = new Promise<void>((resolve) => (running.ended = resolve));
    this.running.set(kediTestRun, running);
    const launch = {
      type: DEBUG_TYPE,
      request: 'launch',
      name: `Kedi: ${job.file.label}`,
      program: uri.fsPath,
      ...job.fields,
      // With no breakpoint, there would be nothing to see.
      stopOnEntry: !vscode.debug.breakpoints.some(({ enabled }) => enabled),
      internalConsoleOptions: 'neverOpen',
      kediTestRun,
    };
    const options = { noDebug, suppressDebugView: noDebug, suppressDebugToolbar: noDebug };
    if (await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(uri), launch, options)) await ended;
    this.running.delete(kediTestRun);
    for (const item of job.waiting) {
      if (running.errors && !token.isCancellationRequested) run.errored(item, new vscode.TestMessage(running.errors));
      else run.skipped(item);
    }
  }

  private hear(job: Running, message: DebugProtocol.Event & DebugProtocol.Response): void {
    if (message.command === 'launch' && !message.success) job.errors += message.message ?? '';
    if (message.event === 'kediSuiteResult') this.show(job, message.body as SuiteResult);
    if (message.event !== 'output') return;
    const { category, output } = message.body as DebugProtocol.OutputEvent['body'];
    if (category === 'stderr') job.errors += output;
    // The panel is a terminal, and the program's text must not drive it.
    if (category === 'stdout' || category === 'stderr')
      job.run.appendOutput(stripVTControlCharacters(output).replaceAll('\n', '\r\n'));
  }

  private show({ run, file, fields, waiting }: Running, result: SuiteResult): void {
    const { kind, outcome, rows = 0, score, durationMs, texts, failedLine, line } = result;
    // The mean of one row is not the metric's.
    if (kind === 'metric' && 'eval' in fields && fields.row !== undefined && outcome !== 'error') return;
    const item = this.tree.itemFor(file, result);
    if (!item) return;
    if (outcome === 'started') {
      for (const row of childrenOf(item.children)) if (Number(row.id) > rows) item.children.delete(row.id);
      return run.started(item);
    }
    waiting.delete(item);
    if (kind === 'metric') item.description = outcome === 'error' ? undefined : scoreText(score);
    if (outcome === 'passed') return run.passed(item, durationMs);
    const summary = texts.message ?? `scored ${scoreText(score)}`;
    const details = [summary, ...(kind === 'row' ? detailsOf(result) : []), texts.traceback ?? []].flat();
    const message = new vscode.TestMessage(details.join('\n'));
    message.location = new vscode.Location(file.uri as vscode.Uri, new vscode.Position((failedLine ?? line) - 1, 0));
    run[outcome === 'failed' ? 'failed' : 'errored'](item, message, durationMs);
  }
}
