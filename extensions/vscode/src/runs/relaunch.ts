/** Starts an ended session's launch again, with the answers that its adapter left. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { DEBUG_TYPE } from '../adapter';
import { type Run, startsProgram } from './run';

/** Ids of the run's calls: those to ask anew, and those to reuse although their request has changed. */
export interface Exceptions {
  fresh?: number[];
  keep?: number[];
}

const SUFFIX = ' (rerun)';

export class Relauncher implements vscode.DebugConfigurationProvider {
  /** An adapter encrypts its answers with this, and the next one reads them. */
  private readonly key = randomUUID();
  /** A launch's values have been substituted once, so it takes its stand-in's place only after that step. */
  private readonly waiting = new Map<unknown, vscode.DebugConfiguration>();

  async relaunch({ launch, sealed, session }: Run, exceptions: Exceptions): Promise<void> {
    if (sealed === undefined) throw new Error('That session has left no answers to reuse.');
    const kediRelaunch = randomUUID();
    this.waiting.set(kediRelaunch, {
      ...launch,
      // Under the name of its entry in launch.json, the editor's own Restart would substitute `${file}` anew.
      name: launch.name.endsWith(SUFFIX) ? launch.name : launch.name + SUFFIX,
      kediTestRun: undefined,
      kediAnswers: { key: this.key, sealed, ...exceptions },
    });
    const standIn = { type: DEBUG_TYPE, request: 'launch', name: 'Kedi: Rerun', kediRelaunch };
    try {
      await vscode.debug.startDebugging(session.workspaceFolder, standIn, { noDebug: launch.noDebug === true });
    } finally {
      this.waiting.delete(kediRelaunch);
    }
  }

  resolveDebugConfigurationWithSubstitutedVariables(
    _: vscode.WorkspaceFolder | undefined,
    launch: vscode.DebugConfiguration,
  ): vscode.DebugConfiguration {
    if (!startsProgram(launch)) return launch;
    return this.waiting.get(launch.kediRelaunch) ?? { ...launch, kediAnswers: { key: this.key } };
  }
}
