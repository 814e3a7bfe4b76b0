/** The commands that lead from one run to the next: running again with its answers, and comparing the two. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { DEBUG_TYPE, registerCommand, setContext, withoutIcons } from '../adapter';
import type { WatchedSession } from '../model-calls/watched-session';
import { callChoices, type CallItem } from './chosen-calls';
import { CALL_SCHEME, CallDiffs } from './comparison';
import { type Exceptions, Relauncher } from './relaunch';
import { returnHere, saveFor, trackEdits } from './restart';
import { type Run, startsProgram } from './run';
import { Runs } from './runs';

export function registerRuns(sessions: ReadonlyMap<string, WatchedSession>): vscode.Disposable {
  const runs: Runs = new Runs(sessions, () => void setContext('hasAnswers', runs.ended.some(hasAnswers)));
  const relauncher = new Relauncher();
  const diffs = new CallDiffs();

  const runAgain = async (run: Run, exceptions: Exceptions = {}): Promise<void> => {
    if (!startsProgram(run.launch)) throw new Error('A trace, or a program that we attached to, cannot be run again.');
    await saveFor(run.launch);
    if (run.isOver) return relauncher.relaunch(run, exceptions);
    const { fresh: kediFresh, keep: kediKeep } = exceptions;
    await run.session.customRequest('restart', { kediReuseAnswers: true, kediFresh, kediKeep });
  };

  /** Undefined if the user cancels. */
  const runOf = async (item?: CallItem): Promise<Run | undefined> => {
    if (item?.call === undefined) return runs.active ?? (await askForRun(runs.ended.filter(hasAnswers)));
    return required(runs.find(item.sessionId));
  };

  const registerException = (name: string, kind: keyof Exceptions, placeHolder: string): vscode.Disposable =>
    registerCommand(name, async (item?: CallItem) => {
      const run = await runOf(item);
      if (!run) return;
      const ids = item?.call === undefined ? await askForCalls(run, placeHolder) : [item.call];
      if (ids.length > 0) await runAgain(run, { [kind]: ids });
    });

  return vscode.Disposable.from(
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, runs),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, { createDebugAdapterTracker: trackEdits }),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, relauncher),
    vscode.workspace.registerTextDocumentContentProvider(CALL_SCHEME, diffs),
    vscode.workspace.onDidCloseTextDocument((document) => diffs.forget(document)),
    registerCommand('returnHere', returnHere),
    registerCommand('restartReusingAnswers', () => runOf().then((run) => run && runAgain(run))),
    registerException('restartFresh', 'fresh', 'The calls to ask anew'),
    registerException('restartKeeping', 'keep', 'The calls whose answers stay, even if their prompts change'),
    registerCommand('compareCall', (item?: CallItem) => diffs.open(required(runs.find(item?.sessionId)), item?.call)),
  );
}

const hasAnswers = ({ sealed }: Run): boolean => sealed !== undefined;

function required(run: Run | undefined): Run {
  if (!run) throw new Error('This window has no such run of a Kedi program.');
  return run;
}

async function askForRun(ended: Run[]): Promise<Run | undefined> {
  if (ended.length === 0) throw new Error('No Kedi session is running, and none has left answers in this window.');
  if (ended.length === 1) return ended[0];
  const choices = ended.map((run) => {
    const { program, module, args } = run.launch as { program?: string; module?: string; args?: string[] };
    const label = withoutIcons([module ?? basename(program ?? ''), args ?? []].flat().join(' '));
    return { run, label, description: withoutIcons(run.launch.name) };
  });
  return (await vscode.window.showQuickPick(choices, { placeHolder: 'The program to run again, newest first' }))?.run;
}

async function askForCalls(run: Run, placeHolder: string): Promise<number[]> {
  const choices = callChoices(run);
  if (choices.length === 0) throw new Error('This run has made no model call.');
  const chosen = await vscode.window.showQuickPick(choices, {
    placeHolder,
    canPickMany: true,
    matchOnDescription: true,
  });
  return chosen?.map(({ id }) => id) ?? [];
}
