/** The worker process: serves the supervisor's calls for one run, and never outlives the supervisor. */
import { endProcessTree } from '../base/platform';
import { Execution } from './execution';
import { openChannel } from './protocol/channel';
import type { SupervisorApi, WorkerApi } from './protocol/messages';

/** Whatever the program starts inherits this variable, by which it is found at the end. */
const marker = process.argv[2] as string;
let execution: Execution | undefined;

const supervisor: SupervisorApi = openChannel<SupervisorApi, WorkerApi>(process, {
  prepare: (request) => {
    execution = new Execution({ ...request, env: { ...request.env, [marker]: '1' } }, supervisor);
    return execution.prepare();
  },
  start: () => void execution?.start(),
  setBreakpoints: (path, breakpoints) => execution?.inspector?.breakpoints.replace(path, breakpoints),
  setFilters: (filters, triggers) => execution?.inspector?.breakpoints.setFilters(filters, triggers),
  resume: (lane, movement, others) => execution?.inspector?.resume(lane, movement, others),
  setValue: (lane, request) =>
    execution?.inspector?.setValue(lane, request) ?? Promise.reject(new Error('Nothing is stopped.')),
  pause: (lane) => execution?.inspector?.pause(lane),
  supplyInput: (text) => execution?.terminal.supply(text),
  readRows: (lane, reference, query) =>
    execution?.inspector?.stopped(lane).readRows(reference, query) ?? Promise.reject(new Error('Nothing is stopped.')),
  readText: (lane, reference) =>
    execution?.inspector?.stopped(lane).readText(reference) ?? Promise.reject(new Error('Nothing is stopped.')),
});

const endOwnTree = (): void => void endProcessTree(process.pid, marker, 0);
process.on('disconnect', endOwnTree);
if (!process.connected) endOwnTree();

// A write can find the supervisor gone before `disconnect` does. Dying of that would leave the tree running.
process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
  const isPipeBroken = error.syscall === 'write' && (error.code === 'EPIPE' || error.code === 'ECONNRESET');
  if (isPipeBroken || !process.connected) return endOwnTree();
  process.stderr.write(`The Kedi debugger hit a fault of its own (${String(error)}); please report it.\n`, () =>
    process.exit(1),
  );
});
