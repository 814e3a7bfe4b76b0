/**
 * The worker process: serves the supervisor's calls for one run, and never outlives the supervisor. This file stays
 * light, so that Python can start before the interpreter loads.
 */
import { endProcessTree } from '../base/platform';
import type { Execution } from './execution';
import type { Inspector } from './inspector/inspector';
import type { View } from './inspector/view';
import type { Playback } from './playback/playback';
import { openChannel } from './protocol/channel';
import type { SupervisorApi, WorkerApi } from './protocol/messages';
import { KernelProcess } from './python/kernel-process';

/** A launch that is on its way comes within this time. After it, the interpreter loads while there is nothing to do. */
const IDLE_MS = 20;

/** Whatever the program starts inherits this variable, by which it is found at the end. */
const marker = process.argv[2] as string;
let earlyKernel: KernelProcess | undefined;
let execution: Execution | undefined;
/** In place of an execution, for an opened trace. */
let playback: Playback | undefined;

const sampling = new AbortController();

const loadInterpreter = (): Promise<typeof import('./execution')> => import('./execution');
const idle = setTimeout(() => void loadInterpreter(), IDLE_MS);

function inspector(): Inspector {
  if (playback) throw new Error('A trace is read-only: its run is over, so nothing can be set or run.');
  if (!execution?.inspector) throw new Error('The program is not being debugged.');
  return execution.inspector;
}

const debugged = (): Playback | Inspector => playback ?? inspector();
const viewOf = (lane: number): View => playback?.viewOf(lane) ?? inspector().stopped(lane).view;

const supervisor: SupervisorApi = openChannel<SupervisorApi, WorkerApi>(process, {
  startPython: (python, { cwd, env }) => {
    earlyKernel = new KernelProcess(python, { cwd, env: { ...env, [marker]: '1' } });
    void loadInterpreter();
  },
  prepare: async (request) => {
    if (request.opensTrace) {
      clearTimeout(idle);
      playback = new (await import('./playback/playback')).Playback(request, supervisor);
      return;
    }
    const { Execution } = await loadInterpreter();
    execution = new Execution({ ...request, env: { ...request.env, [marker]: '1' } }, supervisor, earlyKernel);
    return execution.prepare();
  },
  start: () => void (playback ?? execution)?.start(),
  signal: (signal, toChildren) => Promise.resolve(execution?.passSignal(signal, toChildren) ?? false),
  supplyInput: (text) => execution?.terminal.supply(text),
  setBreakpoints: (path, breakpoints) => debugged().breakpoints.replace(path, breakpoints),
  setFilters: (filters, triggers) => debugged().breakpoints.setFilters(filters, triggers),
  resume: (lane, movement, others) => debugged().resume(lane, movement, others),
  pause: (lane) => debugged().pause(lane),
  laneFor: (lane, destination) => {
    if (!playback) inspector().stopped(lane).find(destination);
    return Promise.resolve(playback?.laneFor(destination) ?? lane);
  },
  goTo: (lane, destination) => (playback ?? inspector().stopped(lane)).goTo(destination),
  markPlace: (lane, frame) => inspector().markPlace(lane, frame ?? undefined),
  look: (lane) => (playback as Playback).look(lane),
  change: (lane, request) => inspector().change(lane, request),
  prepareRecovery: (lane, request) => inspector().prepareRecovery(lane, request),
  cancelChanges: (lane) => execution?.inspector?.cancelChanges(lane),
  readRows: (lane, reference, query) => viewOf(lane).readRows(reference, query),
  readTable: (lane, frame, expression, query) => viewOf(lane).readTable(frame, expression, query),
  evaluate: (lane, query) => (playback?.viewOf(lane) ?? inspector().stopped(lane)).evaluate(query),
  provenance: (lane, query) => debugged().provenance(lane, query),
  evaluateKept: async (...asked) => (await loadInterpreter()).evaluateKept(...asked, earlyKernel),
  provenanceKept: async (...asked) => (await import('./playback/playback')).provenanceKept(...asked),
  sample: async (job) => {
    clearTimeout(idle);
    const place = { ...job.place, env: { ...job.place.env, [marker]: '1' } };
    return (await import('./models/sampling/sample')).sample({ ...job, place }, sampling.signal);
  },
  cancelSamples: () => Promise.resolve(sampling.abort()),
  addCost: (dollars) => Promise.resolve(execution?.addCost(dollars)),
  historyBlocks: () => Promise.resolve(execution?.historyBlocks() ?? []),
  readText: (lane, reference) => viewOf(lane).readText(reference),
  readPicture: (lane, reference) => viewOf(lane).readPicture(reference),
});

const endOwnTree = (): void => void endProcessTree('self', marker, 0);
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
