/** Chooses where a run's answers come from and where they go. */
import type { Secrets } from '../../../base/secrets';
import type { RunRequest, WorkerEvent } from '../../protocol/messages';
import type { AnswerStore } from './store';

/** Rejects with a message fit for the user, and then has changed nothing. `isEmpty` if no answer is waiting in it. */
export async function openStore(
  request: RunRequest,
  secrets: Secrets,
  report: (event: WorkerEvent) => void,
): Promise<{ store?: AnswerStore; isEmpty: boolean }> {
  const { recording, reusedAnswers = [], replaysTools = false, debug } = request;
  // A debug session may be saved as a trace at any time.
  const isTraced = Boolean(debug ?? request.trace);
  const file = recording && (await openFile(recording, replaysTools, secrets));
  const isEmpty = file?.isEmpty ?? reusedAnswers.length === 0;
  if (!isTraced) return { store: file, isEmpty };

  const open = async (): Promise<AnswerStore> => {
    const { SessionAnswers } = await import('./session-answers');
    const { reporting } = await import('./trace-items');
    const store = file ?? new SessionAnswers(request, (event) => debug && report(event));
    return reporting(store, secrets, (item) => report({ kind: 'entry', entry: { kind: 'recorded', item } }));
  };
  // Loaded at the first request, which most launches need not wait for.
  let opened: Promise<AnswerStore> | undefined;
  const store: AnswerStore = {
    answer: async (...asked) => (await (opened ??= open())).answer(...asked),
    listTools: async (...asked) => (await (opened ??= open())).listTools(...asked),
    requireWritable: () => file?.requireWritable?.(),
  };
  return { store, isEmpty };
}

async function openFile(
  { mode, path }: NonNullable<RunRequest['recording']>,
  replaysTools: boolean,
  secrets: Secrets,
): Promise<AnswerStore & { isEmpty: boolean }> {
  if (mode === 'trace') return new (await import('./trace-replay')).TraceReplay(path, replaysTools, secrets);
  return (await import('./recording')).openRecording({ mode, path }, replaysTools, secrets);
}
