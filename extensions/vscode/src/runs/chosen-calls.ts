/** Which calls a command is about: a row of the Model Calls view, or those that the user picks. */
import * as vscode from 'vscode';
import type { CallSummary } from '../../../../worker/protocol/call-feed';
import { withoutIcons } from '../adapter';
import type { Run } from './run';

/** What the Model Calls view hands to a command. The Command Palette hands nothing. */
export interface CallItem {
  sessionId?: string;
  call?: number;
}

interface Choice extends vscode.QuickPickItem {
  id: number;
}

export function callChoices({ calls }: Run, isOffered: (call: CallSummary) => boolean = () => true): Choice[] {
  return [...calls.ids]
    .flatMap((id) => calls.summary(id) ?? [])
    .filter(isOffered)
    .map(({ id, source, line, label = '', differs }) => ({
      id,
      label: withoutIcons(`Call ${id}: ${label}`),
      description: withoutIcons(`${source.name}:${line}`),
      detail: differs && `Differs: ${differs.join(', ')}`,
    }));
}
