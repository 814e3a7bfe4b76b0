/** The launch of a trace. Nothing runs, so no `.env` is read and no Python is chosen. */
import { dirname } from 'node:path';
import { DEFAULT_WORDS } from '../../base/prompt-words';
import type { RunRequest } from '../../worker/protocol/messages';
import { notForTrace, traceIsNotRun } from '../failures';
import type { LaunchFields } from './schema';

/** These say how to run a program. The others are ignored, since an editor fills them in for any launch. */
const FOR_A_RUN = ['record', 'replay', 'trace', 'test', 'eval', 'call', 'globals'] as const;

export function planTrace(program: string, fields: LaunchFields): Omit<RunRequest, 'source' | 'nonce'> {
  if (fields.noDebug) throw traceIsNotRun(program);
  const refused = FOR_A_RUN.find((name) => fields[name]) ?? (fields.kediCommandLine?.call && 'call');
  if (refused) throw notForTrace(refused);
  return {
    opensTrace: true,
    cwd: dirname(program),
    args: [],
    env: {},
    dotenv: { isOff: true, launched: [], removed: [] },
    secrets: [],
    words: DEFAULT_WORDS,
    debug: { stopOnEntry: true, history: true, justMyCode: true },
  };
}
