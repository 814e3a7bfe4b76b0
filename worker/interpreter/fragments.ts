/**
 * Runs embedded Python, in one round trip at most.
 *
 * The kernel keeps no copy of the scopes. Each request carries the variables whose names occur anywhere in the
 * fragment's text, strings included, so its cost does not grow with the program. A fragment that could look at its
 * globals in some other way gets them all.
 */
import type { Python } from '../../grammar/tree';
import { andThen, type Eventually } from '../eventually';
import type { FragmentForm, FragmentPurpose, PromiseTag } from '../python/operations';
import { Float, PyObject, SHORT_TEXT_CHARS, type Value } from '../python/values';
import { Capture } from './captures';
import { callableOf } from './procedures';
import type { Binding, Site } from './scope';
import { Shortcut } from './shortcuts';
import { type Change, rebind, rebindAll } from './variables';

const IDENTIFIER = /[A-Za-z_]\w*/g;
const REFLECTION =
  /\b(?:globals|locals|vars|dir|eval|exec|query|sql|_getframe|currentframe|f_globals|__globals__|decision_info)\b/;

interface Plan {
  number: number;
  names: string[];
  seesEverything: boolean;
  isCompiled: boolean;
  /** Null if it can have none, and undefined until that is known. */
  shortcut: Shortcut | null | undefined;
}

interface Globals {
  /** Variables first, then types and procedures. */
  names: string[];
  values: (Value | PromiseTag)[];
  bindings: Binding[];
  hasPromises: boolean;
}

const plans = new WeakMap<Python, Plan>();
let planCount = 0;

export function runFragment(site: Site, python: Python, purpose: FragmentPurpose): Eventually<Value> {
  const plan = plans.get(python) ?? makePlan(site, python, purpose);
  if (plan.isCompiled && plan.shortcut === undefined) {
    // Only now, when CPython has accepted its syntax and given its warnings.
    plan.shortcut = null;
    const parsed = site.lane.run.host.parseFragment(python.source, purpose === 'effect').then((fragment) => {
      plan.shortcut = fragment && new Shortcut(fragment);
    });
    // A lane that waited here could outstay its turn, and then overwrite what the next one assigned.
    if (!site.lane.hasTurn) return parsed.then(() => runFragment(site, python, purpose));
  }
  const value = plan.shortcut?.take(site.scope);
  if (value === undefined) return runInPython(site, python, purpose, plan);
  const target = plan.shortcut?.fragment.target;
  if (target === undefined) return value;
  const binding = site.scope.find(target) as Binding;
  return isSameValue(value, binding.value) ? null : andThen(rebind(site, target, binding, value), () => null);
}

async function runInPython(site: Site, python: Python, purpose: FragmentPurpose, plan: Plan): Promise<Value> {
  const { lane, scope } = site;
  const { borrowedNames } = lane.run;
  const mentioned = borrowedNames.length > 0 ? [...new Set([...plan.names, ...borrowedNames])] : plan.names;
  const { names, values, bindings, hasPromises } = await gather(
    site,
    plan.seesEverything ? scope.visibleNames() : mentioned,
  );
  const { path } = scope.activation.module.source;
  lane.run.listener?.fragmentStarted();
  const reply = await lane.python(
    'run',
    plan.number,
    plan.isCompiled ? null : [path, ...definitionOf(python, purpose)],
    purpose,
    names,
    values,
    bindings.length,
    hasPromises,
  );
  plan.isCompiled = true;

  const changes: Change[] = [];
  for (let at = 1; at < reply.length; at += 2) {
    const [index, value] = [reply[at] as number, reply[at + 1] as Value];
    if (index < 0) adoptCopy(site, bindings[~index] as Binding, values[~index], value as string);
    else if (!isSameValue(value, values[index]))
      changes.push([names[index] as string, bindings[index] as Binding, value]);
  }
  if (changes.length > 0) await rebindAll(site, changes);
  return reply[0] as Value;
}

/** Rebinding a variable to an equal small value changes nothing, whether or not Python made a new object for it. */
function isSameValue(value: Value, before: unknown): boolean {
  const old = before instanceof Capture ? before.value : before;
  return value instanceof Float && old instanceof Float ? Object.is(value.value, old.value) : value === old;
}

/** Runs a file's prelude, when its scope holds only what it imported. */
export async function runPrelude(site: Site, python: Python): Promise<void> {
  const { run } = site.lane;
  const { module } = site.scope.activation;
  const { names, values } = await gather(site, site.scope.visibleNames());
  const variableNames = [...run.modules.values()].flatMap(({ source }) => source.program.variableNames);
  const { path } = module.source;
  const made = await site.lane.python(
    'runPrelude',
    path,
    python.sourceLine,
    python.source,
    names,
    values,
    variableNames,
  );
  module.preludeNames = new Set(made.names);
  run.borrowedNames.push(...made.borrowed);
}

function adoptCopy(site: Site, binding: Binding, sent: unknown, copy: string): void {
  if (!(sent instanceof PyObject)) return;
  // An unchanged object keeps its earlier string, which the history then holds once.
  if (sent.copy !== copy) sent.copy = copy;
  site.lane.run.listener?.changed(site, binding);
}

function makePlan(site: Site, python: Python, purpose: FragmentPurpose): Plan {
  // A fence has lines to stop on.
  const isInline = python.form === 'inline' && python.sourceLine === python.line;
  const mayTakeShortcut = site.lane.run.takesShortcuts && isInline && (purpose === 'value' || purpose === 'effect');
  const plan = {
    number: ++planCount,
    names: [...new Set(python.source.match(IDENTIFIER))],
    seesEverything: REFLECTION.test(python.source) || preludeReflects(site),
    isCompiled: false,
    shortcut: mayTakeShortcut ? undefined : null,
  };
  plans.set(python, plan);
  return plan;
}

const reflectingPreludes = new WeakMap<Python, boolean>();

/** A prelude function that looks at its caller's frame could find any variable there. */
function preludeReflects(site: Site): boolean {
  const prelude = site.scope.activation.module.source.program.prelude?.python;
  if (!prelude) return false;
  if (!reflectingPreludes.has(prelude)) reflectingPreludes.set(prelude, /f_globals|decision_info/.test(prelude.source));
  return reflectingPreludes.get(prelude) === true;
}

function definitionOf(python: Python, purpose: FragmentPurpose): [number, FragmentForm, string, isFence: boolean] {
  const { form, source, line, sourceLine } = python;
  const text = form === 'inline' ? source.trimStart() : source;
  const firstLine = sourceLine + source.slice(0, source.length - text.length).split('\n').length - 1;
  const runAs = purpose === 'effect' ? 'statements' : form === 'inline' ? 'expression' : 'function';
  // A return fence of one line is run as an inline expression, but still has a line of its own.
  return [firstLine, runAs, text, sourceLine > line];
}

async function gather(site: Site, wanted: string[]): Promise<Globals> {
  const { lane, scope } = site;
  const globals: Globals = { names: [], values: [], bindings: [], hasPromises: false };
  const others: string[] = [];
  for (const name of wanted) {
    const binding = scope.find(name);
    if (!binding) {
      others.push(name);
      continue;
    }
    let value: Value | Capture | PromiseTag = binding.value;
    if (value instanceof Capture) {
      globals.hasPromises ||= value.state !== 'filled';
      value = value.state === 'filled' ? value.value : { $p: lane.run.python.lend(value) };
    }
    if (typeof value === 'string' && value.length > SHORT_TEXT_CHARS) {
      if (binding.kept?.text !== value) binding.kept = { text: value, object: await lane.python('keep', value) };
      value = binding.kept.object;
    }
    globals.names.push(name);
    globals.values.push(value);
    globals.bindings.push(binding);
  }
  for (const name of others) {
    const procedure = scope.activation.findProcedure(name);
    const value = procedure ? await callableOf(lane, procedure) : scope.activation.findType(name);
    if (!value) continue;
    globals.names.push(name);
    globals.values.push(value);
  }
  return globals;
}
