/** One call from Python of a query or a whole program. It has names of its own, and ends when its model calls have. */
import { getOrCreate } from '../../../../base/maps';
import { asKediError, GLOBALS_HINT, KediError } from '../../../errors';
import { drop, hold, type Value } from '../../../python';
import type { Outcome } from '../../core/executor';
import { atSite, framesOf, isAnnounced, reportOf, tracebackOf } from '../../core/failures';
import { endInvocation, endScope } from '../../core/lifetimes';
import { pythonSite } from '../../core/python/frames';
import { distinct } from '../../core/repeats';
import { declare } from '../../core/variables';
import {
  Activation,
  Entry,
  INITIAL_CONFIGURATION,
  type Lane,
  Module,
  PROGRAM_FRAME,
  ROOT_POSITION,
  Scope,
  type Site,
} from '../../state';
import { type Loader, runModule } from '../modules/loading';
import type { Caller, HostContext } from './context';
import { applyLayers } from './layers';
import { type Defined, defined } from './programs';

/** As `kedi/_calls.py` sends it. */
interface Asked {
  program: number;
  /** Of the Python function. */
  name: string;
  /** Of a call that Python may cancel. */
  number: number | null;
  /** The arguments come first. */
  names: [string, Value][];
  argumentCount: number;
  layers: string;
  workers: number | null;
  isWithinCall: boolean;
  loopLimit: number | null;
}

type Reply = [result: Value] | [exception: Value, failure: object];

const HOST_HINT = " (Kedi sees a call's arguments, its tools, its env and the module's @kedi.type classes)";

/** By the call's number. A cancellation comes from another thread, and may be here before its call. */
const cancellers = new Map<number, AbortController>();
const cancellerOf = (number: number): AbortController => getOrCreate(cancellers, number, () => new AbortController());

export function cancelEntry(_: HostContext, __: Caller, number: number): null {
  cancellerOf(number).abort(cancellation());
  return null;
}

/** Like `sys.exit` it is no failure, so nothing stops for it. */
function cancellation(): KediError {
  return Object.assign(new KediError('CancelledError', ''), { exitCode: 1 });
}

export async function runEntry(context: HostContext, { lane, places }: Caller, asked: Asked): Promise<Reply> {
  const program = defined[asked.program] as Defined;
  const { modules } = context.loader;
  const before = { site: lane.site, signal: lane.signal };
  const canceller = asked.number === null ? new AbortController() : cancellerOf(asked.number);
  const signal = lane.signal ? AbortSignal.any([lane.signal, canceller.signal]) : canceller.signal;
  if (asked.number !== null) lane.signal = signal;
  const module = 'query' in program ? program.module : new Module(program.source, modules);
  const at = 'query' in program ? program.query : { line: 1, column: 1 };
  const caller = pythonSite(lane.site ?? threadStart(lane, module), places);
  const given = asked.names.slice(0, asked.argumentCount).map(([, value]) => value);
  const entry = new Entry(caller, module.source.path, asked.name, given, signal);
  entry.isWithinCall = asked.isWithinCall;
  entry.width = asked.isWithinCall || runsOneAtATime(lane) ? 0 : (asked.workers ?? undefined);
  entry.loopPasses = asked.loopLimit ?? undefined;
  const topName = 'query' in program ? PROGRAM_FRAME : asked.name;
  const top = new Scope(undefined, new Activation(topName, module, undefined, caller), INITIAL_CONFIGURATION);
  const scope =
    'query' in program
      ? new Scope(top, new Activation(asked.name, module, top.activation, caller), INITIAL_CONFIGURATION)
      : top;
  top.activation.entry = scope.activation.entry = entry;

  const loader: Loader = { ...context.loader, injected: new Map(asked.names), loaded: new Map(), isBeforeEntry: false };
  const site = { lane, scope, at };
  const work = async (): Promise<Outcome> => {
    await atSite(site, async () => {
      for (const [index, [name, value]] of asked.names.entries())
        declare(index < asked.argumentCount ? scope : top, name, value);
      await applyLayers(context, site, asked.layers);
    });
    if ('query' in program) return loader.executor.block(lane, scope, program.query.body);
    loader.loaded.set(module.source.path, top);
    return runModule(loader, lane, scope);
  };
  try {
    const value = await withJobs(context, lane, entry, work);
    lane.listener?.returned(lane, scope.activation, value);
    return [value];
  } catch (thrown) {
    canceller.abort(cancellation()); // After an interrupt, calls are still queued.
    return failureOf(asKediError(thrown), entry);
  } finally {
    lane.site = before.site;
    if (asked.number !== null && cancellers.delete(asked.number)) lane.signal = before.signal;
    for (const [, value] of asked.names) drop(value);
    if (scope !== top) endInvocation(scope);
    for (const each of new Set([top, ...loader.loaded.values()])) endTopLevel(each);
  }
}

/** Where a thread of the program's own stands before its first frame. */
function threadStart(lane: Lane, module: Module): Site {
  const activation = new Activation(PROGRAM_FRAME, module, undefined, undefined);
  const scope = new Scope(undefined, activation, INITIAL_CONFIGURATION);
  return { lane, scope, at: ROOT_POSITION, startsThread: true };
}

/** A model call that waits for this thread keeps its slot, which a further call might wait for in turn. */
function runsOneAtATime({ owner }: Lane): boolean {
  return owner !== undefined && (owner.transactions > 0 || runsOneAtATime(owner));
}

/** The first failure is raised, and the others are reported. An interrupt waits for nothing. */
async function withJobs(
  { loader, registry, host }: HostContext,
  lane: Lane,
  entry: Entry,
  work: () => Promise<Outcome>,
): Promise<Value> {
  const { lanes } = loader.executor;
  let value: Value = null;
  try {
    value = (await work())?.value ?? null;
    const failures = await lanes.finishJobsOf(entry, lane);
    if (failures.length > 0) throw failures[0];
    await registry.requireAwaited(entry, lane);
    return value;
  } catch (thrown) {
    drop(value);
    await registry.dismiss(entry);
    if (entry.signal.aborted || lanes.interrupts.isInterrupt(thrown)) throw thrown;
    const failures = (await lanes.finishJobsOf(entry, lane)).filter((failure) => failure !== thrown);
    for (const other of distinct([thrown, ...failures].map(asKediError)).slice(1))
      host.writeError(`A model call failed as well:\n${reportOf(other)}\n`);
    throw thrown;
  }
}

/** Python's own traceback tells of the frames that led to the call. */
function failureOf(error: KediError, { caller }: Entry): Reply {
  error.message = error.message.replace(GLOBALS_HINT, HOST_HINT);
  error.elaborate?.();
  const { type, message, attributes, exception = null } = error;
  const heading = `${type}${message && ': '}${message}`;
  const [traceback, frames] = [tracebackOf(error, undefined, caller), framesOf(error, undefined, caller)];
  return [hold(exception), { type, message, attributes, heading, traceback, frames, wasAnnounced: isAnnounced(error) }];
}

/** A procedure that Python was given may outlive the call, so then the variables are left to the collector. */
function endTopLevel(scope: Scope): void {
  for (const procedure of scope.activation.procedures?.values() ?? []) {
    // It and its Python function hold one another across the bridge, where no collector sees the cycle.
    drop(procedure.callable);
    procedure.callable = undefined;
  }
  if (![...scope.modules.givenToPython].some((given) => given.scope.chain().at(-1) === scope)) endScope(scope);
}
