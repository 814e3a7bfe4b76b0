/** Retry and Skip, at a stop whose error the adapter can recover from. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { RecoverRequest, RecoveryOffer } from '../../../worker/protocol/recovery';
import { DEBUG_TYPE, registerCommand, setContext, unlinked } from './adapter';
import { selectedFrame } from './values/chosen';

type Stop = DebugProtocol.StoppedEvent['body'] & { kediRecovery?: RecoveryOffer };

interface Failed extends RecoveryOffer {
  recover: (action: RecoverRequest['action'], value?: string) => Promise<void>;
}

export function registerRecovery(): vscode.Disposable {
  /** By session and thread: what its latest stop offers. Only a thread that is still stopped has a frame to select. */
  const offers = new Map<string, Map<number | undefined, RecoveryOffer | undefined>>();

  const selected = (): Failed | undefined => {
    const frame = selectedFrame();
    const offer = frame && offers.get(frame.session.id)?.get(frame.threadId);
    if (!offer) return undefined;
    const { session, threadId } = frame;
    const recover: Failed['recover'] = async (action, value) => {
      // The user may go on while a value is being asked for.
      if (offers.get(session.id)?.get(threadId) !== offer) throw new Error('The program has left that error.');
      await session.customRequest('kediRecover', { threadId, action, value });
    };
    return { ...offer, recover };
  };
  const required = (): Failed => {
    const failed = selected();
    if (!failed) throw new Error('Select a thread that is stopped at an error first.');
    return failed;
  };
  const showButtons = (): void => void setContext('canRecover', selected() !== undefined);

  return vscode.Disposable.from(
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker({ id }) {
        const threads = new Map<number | undefined, RecoveryOffer | undefined>();
        offers.set(id, threads);
        return {
          onDidSendMessage({ event, body }: DebugProtocol.Event) {
            if (event !== 'stopped') return;
            const { threadId, kediRecovery } = body as Stop;
            threads.set(threadId, kediRecovery);
            showButtons();
          },
        };
      },
    }),
    vscode.debug.onDidChangeActiveStackItem(showButtons),
    vscode.debug.onDidTerminateDebugSession(({ id }) => offers.delete(id)),
    registerCommand('retry', () => required().recover('retry')),
    registerCommand('skip', () => skip(required())),
  );
}

/** A value that is refused stays in the box, with the reason under it. */
function skip(failed: Failed): Promise<void> | undefined {
  if (failed.needs === undefined) return failed.recover('skip');
  const box = vscode.window.createInputBox();
  box.title = `Skip the failed ${failed.what}`;
  box.prompt = unlinked(`Give ${failed.needs}`);
  // The value may have to be looked up in Variables.
  box.ignoreFocusOut = true;
  box.onDidChangeValue(() => (box.validationMessage = undefined));
  box.onDidHide(() => box.dispose());
  box.onDidAccept(async () => {
    // A second Enter would skip the thread's next error too.
    if (box.busy) return;
    box.busy = true;
    try {
      await failed.recover('skip', box.value);
      box.hide();
    } catch (error) {
      box.validationMessage = unlinked((error as Error).message);
      box.busy = false;
    }
  });
  box.show();
  return undefined;
}
