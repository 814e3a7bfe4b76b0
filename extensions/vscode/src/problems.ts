/** Shows the syntax errors that stopped a run in Problems, until the file is edited or the next run starts, and goes to the first. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { Diagnostic } from '../../../grammar/tree';
import { DEBUG_TYPE, isRestart } from './adapter';

interface Report {
  source: { path: string };
  diagnostics: Diagnostic[];
}

export function registerProblems(): vscode.Disposable {
  const problems = vscode.languages.createDiagnosticCollection('kedi-debugger');
  return vscode.Disposable.from(
    problems,
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => trackerFor(problems),
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0 && problems.has(document.uri)) problems.delete(document.uri);
    }),
  );
}

/** A tracker hears the adapter also in a session whose launch fails. */
function trackerFor(problems: vscode.DiagnosticCollection): vscode.DebugAdapterTracker {
  /** The first error of the latest file that had any. The cursor goes there if the run fails. */
  let latest: vscode.Location | undefined;
  return {
    onWillReceiveMessage({ command }: DebugProtocol.Request) {
      if (command !== 'launch' && !isRestart(command)) return;
      problems.clear();
      latest = undefined;
    },
    onDidSendMessage(message: Partial<DebugProtocol.Event & DebugProtocol.Response>) {
      const { event, command, success } = message;
      if (event === 'kediDiagnostics') {
        const { source, diagnostics } = message.body as Report;
        const [file, found] = [vscode.Uri.file(source.path), diagnostics.map(problemOf)];
        problems.set(file, found);
        latest = found[0] && new vscode.Location(file, found[0].range);
      }
      // The editor shows a stop itself, and the user may have moved on since.
      if (event === 'stopped') latest = undefined;
      const hasFailed =
        event === 'exited'
          ? (message as DebugProtocol.ExitedEvent).body.exitCode !== 0
          : command === 'launch' && !success;
      if (latest && hasFailed) void vscode.window.showTextDocument(latest.uri, { selection: latest.range });
    },
  };
}

function problemOf({ line, column, message, hint }: Diagnostic): vscode.Diagnostic {
  // VS Code widens an empty range to the word there.
  const place = new vscode.Position(line - 1, column - 1);
  const problem = new vscode.Diagnostic(new vscode.Range(place, place), `${message}\n${hint}`.trimEnd());
  problem.source = 'Kedi Debugger';
  return problem;
}
