/** Runs embedded Python, in one round trip at most, and writes back the variables that it rebinds. */
import type { SimpleFragment } from '../../../../grammar/expression-tree';
import type { Python } from '../../../../grammar/tree';
import { andThen, type Eventually } from '../../../eventually';
import {
  type Bridge,
  drop,
  Float,
  type FragmentPurpose,
  hold,
  INSPECTOR_THREAD,
  type Operations,
  PyObject,
  type Value,
} from '../../../python';
import { type Binding, Capture, type Lane, type Procedure, type Site } from '../../state';
import { deferReads, readFreely } from '../lanes/shared-reads';
import { type Change, rebind, rebindAll } from '../variables';
import { Forecast } from './forecasts';
import { gather } from './globals';
import { CallingFragment, type InnerCalls, type MadeCall } from './inner-calls';
import { definitionOf, type Plan, planOf } from './plans';
import { DirectCall, Shortcut, takeReading, type Used } from './shortcuts';

/** What each fragment under way was given, by the number under which the kernel knows its globals. */
const running = new Map<number, { bindings: Binding[]; values: unknown[] }>();
let runCount = 0;
/** The fragments under way whose calls the worker is making. */
const calling = new Set<InnerCalls>();
/** The calls that the worker made before it gave up on the lane's fragment, and that CPython has yet to ask for. */
const madeEarlier = new Map<Lane, MadeCall[]>();

export function runFragment(site: Site, python: Python, purpose: FragmentPurpose): Eventually<Value> {
  const plan = planOf(site, python, purpose);
  const parse = plan.isCompiled && plan.shortcut === undefined && site.scope.modules.parseFragment;
  if (parse) {
    // Only now, when CPython has accepted its syntax and given its warnings.
    plan.shortcut = null;
    return parse(python.source, purpose === 'effect').then((fragment) => {
      plan.shortcut = fragment && new Shortcut(fragment, plan.names);
      if (fragment && !plan.seesEverything) plan.calling = CallingFragment.of(fragment, plan.names);
      return runFragment(site, python, purpose);
    });
  }
  const inner = site.lane.section ? undefined : plan.calling?.begin(site);
  const first = inner?.advance();
  if (inner && first instanceof DirectCall) return makeInnerCalls(site, python, purpose, plan, inner, first);
  return plan.shortcut ? tryShortcut(site, python, purpose, plan, false) : runInPython(site, python, purpose, plan);
}

function tryShortcut(
  site: Site,
  python: Python,
  purpose: FragmentPurpose,
  plan: Plan,
  hasRead: boolean,
): Eventually<Value> {
  const { section, listener, bridge } = site.lane;
  if (section && !readFreely(site, section, plan.names)) return runInPython(site, python, purpose, plan);
  const shortcut = plan.shortcut as Shortcut;
  const value = shortcut.take(site, hasRead);
  const { used, fragment } = shortcut;
  if (value === undefined) {
    if (shortcut.lacksReading) Forecast.latest?.wantReading(plan.names);
    if (!used || !shortcut.wantsReading) return runInPython(site, python, purpose, plan);
    return takeReading(site, used, shortcut.noteUse).then(() => tryShortcut(site, python, purpose, plan, true));
  }
  // The trip that finalizers need may as well run the fragment.
  if (bridge.mayFinalize && !(value instanceof DirectCall)) return runInPython(site, python, purpose, plan);
  const reads = listener?.reads;
  reads?.fragmentStarted(site, python);
  if (used || value instanceof DirectCall) listener?.fragmentStarted();
  if (value instanceof DirectCall) return callDirectly(site, value, used ?? []);
  if (used) noteUsed(site, used);
  return conclude(site, fragment, value);
}

/** Gives the fragment's value, or assigns it. */
function conclude(site: Site, { target }: SimpleFragment, value: Value, inner?: InnerCalls): Eventually<Value> {
  if (target === undefined) {
    site.lane.listener?.reads?.fragmentEnded(site);
    return value;
  }
  const binding = site.scope.find(target) as Binding;
  const before = inner ? inner.valueIn(binding) : binding.peek;
  return isSameValue(value, before) ? null : andThen(rebind(site, target, binding, value), () => null);
}

async function makeInnerCalls(
  site: Site,
  python: Python,
  purpose: FragmentPurpose,
  plan: Plan,
  inner: InnerCalls,
  first: DirectCall,
): Promise<Value> {
  const { lane } = site;
  const callingFragment = plan.calling as CallingFragment;
  lane.listener?.reads?.fragmentStarted(site, python);
  lane.listener?.fragmentStarted();
  let next: Value | DirectCall | undefined = first;
  calling.add(inner);
  try {
    for (; next instanceof DirectCall; next = inner.advance()) inner.add(next.procedure, await makeCall(site, next));
  } catch (error) {
    return await lane.bridge.raiseThrough(lane.thread, error);
  } finally {
    calling.delete(inner);
  }
  callingFragment.misses = next === undefined ? callingFragment.misses + 1 : 0;
  if (next !== undefined) return conclude(site, callingFragment.fragment, next, inner);
  madeEarlier.set(lane, inner.made);
  try {
    return await runInPython(site, python, purpose, plan, inner.given);
  } finally {
    madeEarlier.delete(lane);
    for (const { result } of inner.made) drop(result);
  }
}

/** For a call from Python. Undefined unless the worker has made that very call already. */
export function earlierResult(lane: Lane, procedure: Procedure): Promise<Value> | undefined {
  const made = madeEarlier.get(lane);
  if (made?.[0]?.procedure !== procedure) return undefined;
  const { result, changes } = made.shift() as MadeCall;
  return (async () => {
    for (const change of changes) await replaceInPython(lane.bridge, ...change);
    return result;
  })();
}

/** Objects are released where the messages of a call from Python would release them: before it, and after it. */
async function makeCall(site: Site, { procedure, given }: DirectCall): Promise<Value> {
  const { bridge, thread, procedures } = site.lane;
  if (bridge.mayFinalize) await bridge.releaseOn(thread);
  const result = await procedures.call(site, procedure, given.map(hold));
  if (bridge.mayFinalize) await bridge.releaseOn(thread);
  return result;
}

async function callDirectly(site: Site, call: DirectCall, used: Used[]): Promise<Value> {
  const { lane } = site;
  const { readings } = lane.bridge;
  const { version } = readings;
  for (const [, object] of used) hold(object);
  try {
    const result = await makeCall(site, call);
    // The procedure may have changed them.
    if (readings.version !== version && used.some(([, { copy }]) => copy !== undefined)) await takeReading(site, used);
    noteUsed(site, used);
    lane.listener?.reads?.fragmentEnded(site);
    return result;
  } catch (error) {
    return await lane.bridge.raiseThrough(lane.thread, error);
  } finally {
    for (const [, object] of used) drop(object);
    // The procedure may have rebound the last variable that had one.
    if (lane.bridge.mayFinalize) await lane.bridge.releaseOn(lane.thread);
  }
}

/** As after a trip, which brings a copy of each object that could have changed. */
function noteUsed(site: Site, used: Used[]): void {
  for (const [binding, { copy, isFixed }] of used) {
    if (copy !== undefined && !isFixed) site.lane.listener?.changed(site, binding, true);
  }
}

/** `earlier` has the values with which it began, if the worker has run a part of it. */
async function runInPython(
  site: Site,
  python: Python,
  purpose: FragmentPurpose,
  plan: Plan,
  earlier?: Map<Binding, Value>,
): Promise<Value> {
  const { lane, scope } = site;
  const { callerNames } = scope.modules;
  const mentioned = callerNames.length > 0 ? [...new Set([...plan.names, ...callerNames])] : plan.names;
  const wanted = plan.seesEverything ? scope.visibleNames() : mentioned;
  // Nothing in a simple fragment without calls is slow, and a generator would read only after its statement.
  const atOnce = plan.shortcut?.makesCalls === false || purpose === 'iteration';
  // Those that it must wait for are told again as they are read.
  const reads = purpose === 'contract' ? undefined : lane.listener?.reads;
  if (!earlier) reads?.fragmentStarted(site, python);
  const deferred =
    lane.section && (!readFreely(site, lane.section, wanted) || lane.section.ordersAny)
      ? await deferReads(site, lane.section, python, wanted, atOnce)
      : undefined;
  const { names, values, bindings, hasPromises, held } = await gather(site, wanted, deferred, earlier);
  const { path } = scope.activation.module.source;
  if (!earlier) lane.listener?.fragmentStarted();
  const runNumber = ++runCount;
  running.set(runNumber, { bindings, values });
  const request: Parameters<Operations['run']> = [
    plan.number,
    plan.isCompiled ? null : [path, ...definitionOf(python, purpose)],
    purpose,
    names,
    values,
    bindings.length,
    hasPromises,
    runNumber,
  ];
  const forecast = plan.isCompiled && scope.modules.parseFragment ? (plan.forecast ??= new Forecast()) : undefined;
  const replying = forecast ? forecast.run(site, request) : lane.python('run', ...request);
  held.forEach(drop); // The request holds them from here on.
  const reply = await replying.finally(() => running.delete(runNumber));
  plan.isCompiled = true;
  Forecast.latest = forecast;

  const changes: Change[] = [];
  for (let at = 1; at < reply.length; at += 2) {
    const [index, value] = [reply[at] as number, reply[at + 1] as Value];
    if (index < 0) adoptCopy(site, bindings[~index] as Binding, values[~index], value as string);
    else if (!isSameValue(value, values[index]))
      changes.push([names[index] as string, bindings[index] as Binding, value]);
  }
  if (changes.length > 0) {
    await rebindAll(site, changes).catch((error: unknown) => {
      drop(reply[0]);
      throw error;
    });
  }
  reads?.fragmentEnded(site);
  return reply[0] as Value;
}

/** Rebinding a variable to an equal small value changes nothing, whether or not Python made a new object for it. */
function isSameValue(value: Value, before: unknown): boolean {
  const old = before instanceof Capture ? before.value : before;
  return value instanceof Float && old instanceof Float ? Object.is(value.value, old.value) : value === old;
}

function adoptCopy(site: Site, binding: Binding, given: unknown, copy: string): void {
  const sent = Object.hasOwn(given ?? {}, '$d') ? binding.peek : given;
  if (!(sent instanceof PyObject)) return;
  sent.adoptCopy(copy);
  site.lane.listener?.changed(site, binding, true);
}

/** Each fragment that has the variable goes on as if it had been given this value. */
export async function replaceCopies(python: Bridge, binding: Binding, value: Value): Promise<void> {
  for (const { given, changes } of calling) if (given.has(binding)) changes.push([binding, hold(value)]);
  await replaceInPython(python, binding, value);
}

async function replaceInPython(python: Bridge, binding: Binding, value: Value): Promise<void> {
  for (const [number, { bindings, values }] of [...running]) {
    const at = bindings.indexOf(binding);
    if (at >= 0 && (await python.ask(INSPECTOR_THREAD, 'replaceVariable', number, at, value))) values[at] = value;
  }
}
