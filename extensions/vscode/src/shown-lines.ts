/** Go to Output Line: from what a `> show:` wrote to its moment. The Debug Console's own link reaches only its line. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { OutputFields } from '../../../worker/protocol/output-origin';
import { DEBUG_TYPE, registerCommand, withoutIcons } from './adapter';
import { goTo } from './moments';

const LISTED_LINES = 10_000;
const LINE_CHARS = 200;

interface ShownLine extends vscode.QuickPickItem {
  moment: number;
}

export function registerShownLines(): vscode.Disposable {
  /** By session, the oldest first. */
  const shown = new Map<string, ShownLine[]>();
  return vscode.Disposable.from(
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker({ id }) {
        const lines: ShownLine[] = [];
        shown.set(id, lines);
        return trackerFor(lines);
      },
    }),
    vscode.debug.onDidTerminateDebugSession(({ id }) => shown.delete(id)),
    registerCommand('goToOutput', async () => {
      const session = vscode.debug.activeDebugSession;
      const lines = session && shown.get(session.id);
      if (!lines?.length) throw new Error('The history holds no output of "> show:".');
      const options = { placeHolder: 'A line of output, newest first', matchOnDescription: true };
      const chosen = await vscode.window.showQuickPick(lines.slice(-LISTED_LINES).reverse(), options);
      if (session && chosen) await goTo(session, { moment: chosen.moment });
    }),
  );
}

function trackerFor(lines: ShownLine[]): vscode.DebugAdapterTracker {
  return {
    onDidSendMessage({ event, body }: Partial<DebugProtocol.Event>) {
      if (event === 'kediRestarted') lines.length = 0;
      if (event !== 'output') return;
      const { output, source, line, kediMoment: moment } = body as DebugProtocol.OutputEvent['body'] & OutputFields;
      // A long text comes in pieces.
      if (moment === undefined || moment === lines.at(-1)?.moment) return;
      const text = output.slice(0, LINE_CHARS).trim().replaceAll('\n', ' ');
      lines.push({ label: withoutIcons(text), description: withoutIcons(`${source?.name}:${line}`), moment });
      if (lines.length === 2 * LISTED_LINES) lines.splice(0, LISTED_LINES);
    },
  };
}
