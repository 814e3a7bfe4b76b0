/** Gives an error its place, and writes the report of one. */
import { memoized } from '../../../base/maps';
import { asKediError, GLOBALS_HINT, type KediError, type PythonFrame } from '../../errors';
import { counted } from '../../protocol/calls';
import { dropException } from '../../python';
import { type Failure, isRoot, type Module, type Place, type Site, stackOf } from '../state';
import { countFailure, repeatsOf } from './repeats';

const REPORTED_FRAMES = 40;
const SHOWN_LINE_CHARS = 200;

interface Trace {
  /** The innermost statement that was running. */
  site: Site;
  /** For each statement whose Python the error passed through, those frames. */
  python: Map<Place, PythonFrame[]>;
  isAnnounced: boolean;
}

const traces = new WeakMap<KediError, Trace>();

/**
 * Throws an error on from a statement. The innermost one is its place, and the listener is told of it once. Within a
 * model call that waits until the error has left the call, since the model may yet be told of it instead.
 */
export async function raiseAt(site: Site, thrown: unknown): Promise<never> {
  const error = asKediError(thrown);
  await place(site, error);
  throw error;
}

/** As `raiseAt`, unless the listener has a remedy for the failure. The error is then over. */
export async function remedyAt<Failed extends Failure>(
  site: Site,
  thrown: unknown,
  failure: Failed,
): Promise<NonNullable<Failed['remedy']>> {
  const error = asKediError(thrown);
  await place(site, error, failure);
  if (!failure.remedy) throw error;
  // A capture that has failed raises the same error each time that it is read.
  traces.delete(error);
  dropException(error);
  site.lane.site = site;
  return failure.remedy;
}

async function place(site: Site, error: KediError, failure?: Failure): Promise<void> {
  if (site.scope.activation.module.source.isLibrary) {
    // It is the error of the statement that called the library.
    error.pythonFrames = [];
    return;
  }
  const known = traces.get(error) ?? traces.get(error.cause as KediError);
  if (!known) explainStrayFence(site, error);
  const trace = known ?? { site, python: new Map<Place, PythonFrame[]>(), isAnnounced: error.wasAnnounced === true };
  traces.set(error, trace);
  if (error.pythonFrames.length > 0) trace.python.set(site, error.pythonFrames.splice(0));
  if (!trace.isAnnounced && site.lane.transactions === 0 && !site.lane.isAside && error.exitCode === undefined) {
    trace.isAnnounced = true;
    await announce(site, error, trace, failure);
  }
}

export function isAnnounced(error: KediError): boolean {
  return traces.get(error)?.isAnnounced === true;
}

/** Of the jobs that fail in one way, the first is announced and the others wait. If it gets a remedy, the next is first. */
async function announce(origin: Site, error: KediError, { site, python }: Trace, failure?: Failure): Promise<void> {
  const { lane } = origin;
  const frame = python.get(site)?.at(-1);
  const where = [site.scope.activation.module.source.path, site.at.line, frame?.path, frame?.line].join(':');
  const repeats = countFailure({ ...site, lane }, where, error);
  while (repeats?.first) {
    const { first } = repeats;
    await first;
    if (repeats.first === first) return;
  }
  const isFromPython = python.size === 1 && python.has(site);
  const hold = Promise.resolve(
    lane.listener?.exception(site, error, isFromPython, failure && { site: origin, failure }),
  );
  if (!repeats) return hold;
  return (repeats.first = hold.then(() => {
    if (!failure?.remedy) return;
    repeats.count--;
    repeats.first = undefined;
  }));
}

/** Runs a step of loading, or a job, as part of the statement at `site`. */
export async function atSite<Result>(site: Site, step: () => Promise<Result>): Promise<Result> {
  site.lane.site = site;
  try {
    return await step();
  } catch (error) {
    return raiseAt(site, error);
  }
}

/** The traceback, the error's class and message, and how many failed alike. `fallback` is as for `framesOf`. */
export function reportOf(error: KediError, fallback?: Site): string {
  error.elaborate?.();
  const repeats = repeatsOf(error);
  const count = repeats > 0 ? `${counted(repeats, 'more job')} failed in the same way.\n` : '';
  return `${tracebackOf(error, fallback)}${error.type}${error.message && ': '}${error.message}\n${count}`;
}

export function tracebackOf(error: KediError, fallback?: Site, below?: Place): string {
  const frames = framesOf(error, fallback, below);
  if (frames.length === 0) return '';
  const describe = ({ name, path, line, column, source }: FailedFrame): string =>
    source === undefined ? `  ${path}:${line} in ${name}\n` : `  ${path}:${line}:${column} in ${name}\n    ${source}\n`;
  const hidden = Math.max(0, frames.length - REPORTED_FRAMES);
  const outer = frames.slice(0, REPORTED_FRAMES / 2).map(describe);
  const inner = frames.slice(REPORTED_FRAMES / 2 + hidden).map(describe);
  const gap = hidden > 0 ? [`  ... ${hidden} more frames ...\n`] : [];
  return ['Traceback (most recent call last):\n', ...outer, ...gap, ...inner].join('');
}

interface FailedFrame extends PythonFrame {
  isPython: boolean;
  column?: number;
  /** Its line, masked, if the run has the file. */
  source?: string;
}

/** The stack, outermost first, or the part of it that `below` has called. `fallback` places an error that has no place. */
export function framesOf(error: KediError, fallback?: Site, below?: Place): FailedFrame[] {
  const trace = traces.get(error);
  const site = trace?.site ?? fallback;
  if (!site) return [];

  const { modules } = site.scope;
  const linesOf = memoized((module: Module) => modules.blank(module.source.text).split(/\r?\n/));
  const withSource = (frame: FailedFrame, module: Module | undefined): FailedFrame => {
    const text = module && linesOf(module)[frame.line - 1];
    if (text === undefined) return frame;
    return { column: text.search(/\S|$/) + 1, ...frame, source: text.trim().slice(0, SHOWN_LINE_CHARS) };
  };
  const frames: FailedFrame[] = [];
  for (const each of stackOf(site).reverse()) {
    const { name, module, isPython, depth } = each.scope.activation;
    // The error's own frames tell of Python's, and of a library's too.
    if (isPython || (below && depth <= below.scope.activation.depth)) continue;
    const { path } = module.source;
    const python = trace?.python.get(each) ?? [];
    if (!isRoot(each))
      frames.push(withSource({ name, path, line: each.at.line, column: each.at.column, isPython }, module));
    // A fragment's own frame is the statement again, unless it tells which line of a fence failed.
    const first = python[0];
    for (const frame of first?.path === path && first.line === each.at.line ? python.slice(1) : python) {
      const shown = /^<(module|fence)>$/.test(frame.name) ? 'Python' : frame.name;
      const owner = frame.path === path ? module : modules.get(frame.path);
      frames.push(withSource({ ...frame, name: shown, isPython: true }, owner));
    }
  }
  return frames;
}

/** A fence that was meant for the prelude, but stands behind another statement, leaves no names. Says so if one is missed. */
function explainStrayFence({ scope, at }: Site, error: KediError): void {
  const [, name] = (error.type === 'NameError' && /^name '(\w+)' is not defined/.exec(error.message)) || [];
  if (name === undefined) return;
  const defines = new RegExp(
    `^(?:(?:async def|def|class) ${name}\\b|(?:import|from) .*\\b${name}\\b|${name} *[:=])`,
    'm',
  );
  const fence = scope.activation.module.source.program.statements.find(
    (each) =>
      each !== at && each.kind === 'fragment' && each.python.form === 'fence' && defines.test(each.python.source),
  );
  if (!fence) return;
  const hint = ` (the fence on line ${fence.line} defines it, but only the prelude's names last: put that code in a fence at the top of the file)`;
  error.message = error.message.replace(GLOBALS_HINT, hint);
}
