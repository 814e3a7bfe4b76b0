/** A call beside its partner of the previous run, in the diff editor. The adapter pairs them and writes both texts. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { limits } from '../../../../base/limits';
import type { CallDetails } from '../../../../worker/protocol/call-feed';

import { callChoices } from './chosen-calls';
import type { Run } from './run';

export const CALL_SCHEME = 'kedi-call';
/** With room for the rest of the request. */
const BATCH_BYTES = limits.dapBodyBytes - 1024;
const TOO_LARGE = 'The texts of this call are too long to compare.';

/** A new session's adapter has not seen the previous run. Batches go at once, so that all arrive before it starts. */
export function comparePrevious(session: vscode.DebugSession, previous: Run): void {
  let append = false;
  for (const calls of batches(previous)) {
    // This request fails only when the session has gone.
    session.customRequest('kediCompareWith', { calls, append }).then(undefined, () => undefined);
    append = true;
  }
}

/** A request past the adapter's limit would end the session, so a call that is too large goes without its texts. */
function* batches(run: Run): Generator<CallDetails[]> {
  let batch: CallDetails[] = [];
  let bytes = 0;
  for (const whole of run.details()) {
    let call: CallDetails = { ...whole, comparison: undefined, media: undefined };
    if (sizeOf(call) > BATCH_BYTES) {
      const { id, kind, source, line, captures, state, model, lane, address } = call;
      call = { id, kind, source, line, captures, state, model, lane, address, spans: [], dropped: TOO_LARGE };
    }
    const size = sizeOf(call);
    if (bytes + size > BATCH_BYTES && batch.length > 0) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(call);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

const sizeOf = (call: CallDetails): number => Buffer.byteLength(JSON.stringify(call)) + 1;

export class CallDiffs implements vscode.TextDocumentContentProvider {
  /** By their URI's authority, which no tab shows. */
  private readonly texts = new Map<string, string>();

  /** Without an id it asks which call. Rejects with a message for the user. */
  async open(run: Run, given: number | undefined): Promise<void> {
    const id = given ?? (await askForCall(run));
    if (id === undefined) return;
    const { comparison, dropped } = run.calls.details(id) ?? {};
    if (!comparison) throw new Error(dropped ?? `Call ${id} is not marked as different from a previous run.`);
    const sides = [this.add('previous', comparison.before), this.add('this', comparison.after)];
    const title = `Call ${id}: previous run ↔ this run`;
    await vscode.commands.executeCommand('vscode.diff', ...sides, title);
  }

  provideTextDocumentContent({ authority }: vscode.Uri): string | undefined {
    return this.texts.get(authority);
  }

  forget({ uri }: vscode.TextDocument): void {
    if (uri.scheme === CALL_SCHEME) this.texts.delete(uri.authority);
  }

  /** The manifest gives this suffix a language whose lines wrap. */
  private add(side: string, text: string): vscode.Uri {
    const authority = randomUUID();
    this.texts.set(authority, text);
    return vscode.Uri.from({ scheme: CALL_SCHEME, authority, path: `/${side} run.kedi-call` });
  }
}

async function askForCall(run: Run): Promise<number | undefined> {
  const choices = callChoices(run, ({ differs }) => differs !== undefined);
  if (choices.length === 0) throw new Error('No call is marked as different from a previous run.');
  const options = { placeHolder: 'A call that differs from the previous run', matchOnDescription: true };
  return (await vscode.window.showQuickPick(choices, options))?.id;
}
