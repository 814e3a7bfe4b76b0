/** Follows what each statement reads, and logs each value, return and branch with the events that it came from. */
import { getOrCreate, memoized } from '../../../base/maps';
import { sensitivityOf } from '../../../base/sensitivity';
import { innerStatements } from '../../../grammar/stoppable-lines';
import type * as tree from '../../../grammar/tree';
import type { Activation, Binding, Module, Place, ReadListener, Scope, Site } from '../../interpreter/state';
import type { CallRecord } from '../../protocol/calls';
import { VALUE } from '../../protocol/history/block';
import { type Change, type EventId, NO_EVENT } from '../../protocol/history/events';
import type { Value } from '../../python';
import type { HistoryLog } from '../history/log';
import type { InvocationNote, PlaceNote, VariableNote } from '../history/notes';
import { CallOrigins } from './call-origins';
import { FragmentReads } from './fragment-reads';
import type { Marks } from './marks';

/** How many changes in place are remembered, to explain the same change as seen through another name. */
const RECENT_CHANGES = 16;

declare module '../../interpreter/state/binding' {
  interface Notes {
    reads?: StatementReads;
    exit?: Exit;
  }
}

/** What a running statement has taken in. */
export class StatementReads {
  /** For its value, its condition or its prompt. */
  origins: number[] = [];
  /** The one that is running, or whose variables are being written back. */
  fragment: FragmentReads | undefined = undefined;
  /** Where in `origins` each argument starts that is being evaluated. */
  starts: number[] | undefined = undefined;
  /** Of the procedure that its text is calling. */
  arguments: number[][] | undefined = undefined;
}

/** How an invocation ends. */
export interface Exit {
  /** The latest decision of each `if` that has passed over a return. */
  passed?: Map<tree.Position, EventId>;
  returning?: Site;
}

const readsOf = (note: PlaceNote): StatementReads => (note.reads ??= new StatementReads());

export class Origins implements ReadListener {
  readonly calls: CallOrigins;
  private readonly recentChanges: { copy: unknown; event: EventId }[] = [];
  private readonly inputs = new WeakMap<Module, Map<string, EventId>>();
  private readonly importPlaces = new WeakMap<tree.Position, PlaceNote>();
  /** For the variable that an import is about to declare. */
  private importedFrom: number[] | undefined = undefined;

  constructor(
    private readonly log: HistoryLog,
    private readonly options: Map<string, string | true>,
  ) {
    this.calls = new CallOrigins(log);
  }

  variable({ note }: Site, name: string, binding: Binding): void {
    const origin = binding.note?.origin ?? NO_EVENT;
    if (!note || origin === NO_EVENT) return;
    const reads = readsOf(note);
    if (reads.fragment) reads.fragment.saw(name, origin);
    else reads.origins.push(origin);
  }

  fragmentStarted(site: Site, python: tree.Python): void {
    if (site.note) readsOf(site.note).fragment = new FragmentReads(site, python, this.fixedInput);
  }

  fragmentEnded({ note }: Site): void {
    const reads = note?.reads;
    if (!reads) return;
    reads.fragment?.addResultTo(reads.origins);
    reads.fragment = undefined;
  }

  argumentStarted({ note }: Site): void {
    if (note) (readsOf(note).starts ??= []).push(readsOf(note).origins.length);
  }

  calling({ note }: Site, count: number): void {
    if (!note) return;
    const reads = readsOf(note);
    reads.arguments = [];
    while (reads.arguments.length < count) reads.arguments.unshift(reads.origins.splice(reads.starts?.pop() ?? 0));
  }

  branched(site: Site, block: Scope | undefined, holds: boolean): void {
    const { note } = site;
    const statement = site.at as tree.Statement;
    // A loop's variable takes the iterable's origins, at each pass.
    if (!note || statement.kind === 'for') return;
    const from = note.reads?.origins.splice(0);
    let event = block && this.log.opened(block, from, !holds);
    if (statement.kind !== 'if' || !mayReturn(holds ? statement.otherwise : statement.body)) return;
    event ??= this.log.mark(site, 'decision', { holds } satisfies Marks['decision'], from);
    const exit = exitOf(site.scope);
    if (exit) (exit.passed ??= new Map()).set(statement, event);
  }

  instructed(site: Site, instructions: string): void {
    this.calls.instructed(site, instructions, site.note?.reads?.origins.splice(0) ?? []);
  }

  importing({ scope, at, note }: Site, exported: Binding | undefined): void {
    // An import binds its names again when execution passes it, which is no statement of the history.
    if (note) this.importPlaces.set(at, note);
    if (scope.note) scope.note.place = this.importPlaces.get(at) ?? scope.note.place;
    const origin = exported?.note?.origin ?? NO_EVENT;
    this.importedFrom = origin === NO_EVENT ? [] : [origin];
  }

  /** Every run of a map's body may return, and the earliest counts. */
  returning(site: Site): void {
    const exit = exitOf(site.scope);
    if (exit && (!exit.returning || isEarlier(site.scope, exit.returning.scope))) exit.returning = site;
  }

  declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined): void {
    const from = this.importedFrom ?? this.originsOfDeclared(scope, name);
    this.importedFrom = undefined;
    const event = this.log.declared(scope, name, binding, replaced, from);
    if (binding.note) binding.note.origin = event;
  }

  changed(site: Site, binding: Binding, isInPlace: boolean): void {
    const variable = binding.note;
    if (!variable) return;
    if (isInPlace) return this.used(site, binding, variable);
    const reads = site.note?.reads;
    const read = reads?.fragment?.ofAssigned(variable.name.text) ?? reads?.origins ?? [];
    if (site.lane.isAside) variable.origin = this.log.changed(site, binding, 'set');
    else variable.origin = this.log.changed(site, binding, 'assigned', withPassed(site, read));
  }

  returned({ site: last }: Site['lane'], activation: Activation, value: Value): void {
    const caller = statementCalling(activation);
    let results: number[] = [];
    if (last?.scope.activation === activation && last.note) {
      const exit = exitOf(last.scope);
      const site = exit?.returning ?? last;
      const read = (exit?.returning && site.note?.reads?.origins) || [];
      results = [this.log.returned(site, value, withPassed(site, read))];
      if (exit) exit.returning = undefined;
    } else if (caller) {
      // The statements of a built-in module are not heard of.
      const { parameters = [] } = activation.procedure?.node ?? {};
      results = parameters.flatMap(({ name }, at) => this.originsOfArgument(caller, activation, at, name));
    }
    if (!caller) return;
    const call = this.calls.callOf(caller);
    const reads = caller.note && readsOf(caller.note);
    if (call) call.results.push(...results);
    else if (reads?.fragment) reads.fragment.returned(activation.name, results);
    else reads?.origins.push(...results);
  }

  /** From here on the statement has the call's answer in place of what it read. */
  callMade(place: Place, record: CallRecord): void {
    const delegating = this.calls.callOf(place);
    const reads = delegating ? undefined : place.note && readsOf(place.note);
    const made = this.calls.made(place, record, delegating ? [delegating.made] : (reads?.origins ?? []));
    delegating?.results.push(made);
    if (reads) reads.origins = [made];
  }

  private originsOfDeclared(scope: Scope, name: string): number[] | undefined {
    const { activation, parent, note } = scope;
    const isBlock = parent?.activation === activation;
    if (isBlock) return (note ?? parent.note)?.place.reads?.origins;
    // Until a statement has run in the frame, its variables come from its caller.
    if (note && note.place.scope === note) return note.place.reads?.origins;
    const caller = statementCalling(activation);
    const position = activation.procedure?.node.parameters.findIndex((each) => each.name === name) ?? -1;
    if (!caller) return undefined;
    return position < 0
      ? caller.note?.reads?.fragment?.ofAnything()
      : this.originsOfArgument(caller, activation, position, name);
  }

  private originsOfArgument(caller: Place, { name }: Activation, position: number, parameter: string): number[] {
    const call = this.calls.callOf(caller);
    if (call) return [call.made];
    const reads = caller.note?.reads;
    return reads?.fragment?.ofArgument(name, position, parameter) ?? reads?.arguments?.[position] ?? [];
  }

  /** A fragment has had the variable's object, and may have changed it. */
  private used(site: Site, binding: Binding, variable: VariableNote): void {
    const { log, recentChanges } = this;
    const name = variable.name.text;
    const fragment = site.note?.reads?.fragment;
    const plain = fragment?.ofChanged(name);
    const write = (how: Change, from: number[]): EventId => log.changed(site, binding, how, from);
    const before = variable.origin === NO_EVENT ? [] : [variable.origin];
    const looksChanged = variable.tag === VALUE.copy && log.hasNewCopy(binding);
    if (!plain && !looksChanged) return void write('touched', before);
    if (site.lane.isAside) return void (variable.origin = write('set', before));
    const copy = copyIn(binding);
    const alias = plain ? undefined : recentChanges.findLast((each) => each.copy === copy);
    const event = write('mutated', plain ?? [...before, ...(alias ? [alias.event] : (fragment?.ofAnything() ?? []))]);
    variable.origin = event;
    if (!plain) fragment?.saw(name, event);
    if (recentChanges.push({ copy, event }) > RECENT_CHANGES) recentChanges.shift();
  }

  private readonly fixedInput = (site: Site, name: string): EventId => {
    const { module } = site.scope.activation;
    const isOption = name.startsWith('args.');
    if (!isOption && !module.preludeNames.has(name)) return NO_EVENT;
    const known = getOrCreate(this.inputs, module, () => new Map<string, EventId>());
    return getOrCreate(known, name, () => {
      const line = isOption ? undefined : lineAssigning(module.source.program.prelude?.python, name);
      if (!isOption && line === undefined) return NO_EVENT;
      const option = name.slice('args.'.length);
      const value = isOption && sensitivityOf(option) === 'none' ? this.options.get(option) : undefined;
      return this.log.mark(site, 'input', { name, value, line } satisfies Marks['input']);
    });
  };
}

function copyIn({ peek }: Binding): unknown {
  const { copy, value } = peek as { copy?: string; value?: { copy?: string } };
  return copy ?? value?.copy;
}

/** The Kedi statement, or the model's frame, behind any frames of Python. */
function statementCalling({ caller }: Activation): Place | undefined {
  return caller?.scope.activation.isPython ? statementCalling(caller.scope.activation) : caller;
}

function invocationOf(scope: Scope): InvocationNote | undefined {
  let { note } = scope;
  while (note && !note.invocation) note = note.parent;
  return note?.invocation;
}

function exitOf(scope: Scope): Exit | undefined {
  const invocation = invocationOf(scope);
  return invocation && (invocation.exit ??= {});
}

/** What follows an `if` with a return in it runs only because that was passed over. */
function withPassed({ scope }: Site, origins: number[]): number[] {
  const passed = invocationOf(scope)?.exit?.passed;
  return passed ? [...origins, ...passed.values()] : origins;
}

function isEarlier(one: Scope, other: Scope): boolean {
  const [mine = [], theirs = []] = [one, other].map((scope) => scope.chain().reverse());
  const at = mine.findIndex((scope, place) => scope !== theirs[place]);
  return (mine[at]?.pass ?? 0) < (theirs[at]?.pass ?? 0);
}

const holdsReturn = memoized((block: tree.Statement[]): boolean =>
  block.some((each) => each.kind === 'return' || (each.kind !== 'procedure' && holdsReturn(innerStatements(each)))),
);

const mayReturn = (block: tree.Statement[] | undefined): boolean => block !== undefined && holdsReturn(block);

function lineAssigning(prelude: tree.Python | undefined, name: string): number | undefined {
  const assigns = (line: string): boolean => line.startsWith(name) && /^\s*[:=]/.test(line.slice(name.length));
  const at = prelude?.source.split('\n').findLastIndex(assigns) ?? -1;
  return prelude && at >= 0 ? prelude.sourceLine + at : undefined;
}
