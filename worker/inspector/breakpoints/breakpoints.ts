import { sensitivityOf } from '../../../base/sensitivity';
import { proceduresOf } from '../../../grammar/definitions';
import { andThen, type Eventually } from '../../eventually';
import type { Binding, Modules, Site } from '../../interpreter/state';
import type { Breakpoint, LineBreakpoint, Triggers } from '../../protocol/breakpoints';
import type { Filter } from '../../protocol/messages';
import type { PythonBreakpoints, PythonMarks } from '../../python';
import { guardSettings } from '../evaluation/evaluate';
import { Renamed } from '../snapshots/describing';
import type { ModelScopes } from '../snapshots/model-scopes';
import { gatesBy } from './gates';
import { type Hit, HitChecker, type HitHost } from './hits';
import { preview } from './logpoints';
import type { ScopesAt } from './shortcut';

const PYTHON_FUNCTION = /(?<=\bdef[ \t]+)\p{XID_Continue}+/gu;

/** Where the user asked to stop. An answer is a promise only where a condition or a message takes time. */
export class Breakpoints {
  filters: Filter[] = ['exceptions'];
  /** Called when what `forPython` gives may have changed. */
  onChange: (() => void) | undefined;
  /** Lines that Python reports although they have no breakpoint. */
  private reported: { path: string; lines: number[] } | undefined;
  private readonly begun = new WeakSet<object>();
  private triggers: Triggers = { functions: [], data: [], filters: {} };
  private watchedNames = new Set<string>();
  private readonly byPath = new Map<string, LineBreakpoint[]>();
  /** By path and line, filled on first use. A function breakpoint is on its procedure's first statement. */
  private readonly byLine = new Map<string, Map<number, Breakpoint[]>>();
  /** The names of the Python function that starts at a site. */
  private readonly entered = new WeakMap<Site, string[]>();
  /** Where the program has just called `breakpoint()`. */
  private asked: Site | undefined;
  private readonly checker: HitChecker;

  constructor(
    private readonly modules: Modules,
    private readonly host: HitHost,
    private readonly scopesAt: ScopesAt,
  ) {
    this.checker = new HitChecker(host);
    host.secrets.onAdded = () => this.onChange?.();
  }

  get all(): Breakpoint[] {
    const { functions, data, filters } = this.triggers;
    return [...this.byPath.values(), functions, data, ...Object.values(filters)].flatMap((each) => each ?? []);
  }

  /** Undefined for a filter that is on without one. */
  conditionsOf(filter: Filter): Breakpoint[] | undefined {
    return this.triggers.filters[filter];
  }

  /** Whether the lane is within a model call, beyond `ownCalls` of them, where only breakpoints stop unless the user asks. */
  skipsStops(lane: Site['lane'], ownCalls = 0): boolean {
    return lane.transactions > ownCalls && !this.filters.includes('tool_call');
  }

  forPython(): Omit<PythonBreakpoints, 'justMyCode'> {
    const { secrets } = this.host;
    const hasCondition = [...this.byPath.values(), this.triggers.functions].flat().some(({ condition }) => condition);
    const byPath = new Map(this.byPath);
    const { path = '', lines = [] } = this.reported ?? {};
    if (path) byPath.set(path, [...(byPath.get(path) ?? []), ...lines.map((line) => ({ id: 0, line }))]);
    return {
      lines: [...byPath].map(([path, breakpoints]) => [path, gatesBy(breakpoints, ({ line }) => line)]),
      functions: gatesBy(this.triggers.functions, ({ name }) => name),
      guards: hasCondition ? { ...guardSettings(secrets), signs: secrets.signs } : null,
    };
  }

  reportLines(reported: Breakpoints['reported']): void {
    if (reported === this.reported) return;
    this.reported = reported;
    this.onChange?.();
  }

  /** Before `hitAt`, for a line of Python. Gives whether a breakpoint there may read the frame's variables. */
  heard(site: Site, marks: PythonMarks | null): boolean {
    if (marks?.isAsked) this.asked = site;
    if (marks?.entered) this.entered.set(site, marks.entered);
    for (const [id, count] of marks?.hits ?? []) this.checker.setHits(id, count);
    return !marks?.isAsked && this.breakpointsFor(site) !== undefined;
  }

  setFilters(filters: Filter[], triggers: Triggers): void {
    this.filters = filters;
    this.triggers = triggers;
    this.watchedNames = new Set(triggers.data.map(({ name }) => name));
    this.byLine.clear();
    this.forgetRemoved();
    this.onChange?.();
  }

  replace(path: string, breakpoints: LineBreakpoint[]): void {
    this.byPath.set(path, breakpoints);
    this.byLine.delete(path);
    this.forgetRemoved();
    this.onChange?.();
  }

  /** What stops a running lane on this line. It counts the hit and prints logpoints, so ask once for each pass. */
  hitAt(site: Site): Eventually<Hit> {
    if (site === this.asked) {
      this.asked = undefined;
      return [];
    }
    const here = this.breakpointsFor(site);
    return here && this.checker.hit(here, site, this.scopesAt);
  }

  /** The same for a movement within the history, where nothing is counted or logged. `site` rebuilds the scopes. */
  async hitWithoutCounting(path: string, line: number, site: () => Site, isPast: boolean): Promise<Hit> {
    const here = this.breakpointsAt(path, line);
    return here && this.checker.hitWithoutCounting(here, site(), isPast);
  }

  /** Prints the log messages that still wait for an answer, at the end of the run. */
  finishLogs(): Promise<unknown> {
    return this.checker.logpoints.finish();
  }

  reasonFor(ids: number[]): 'breakpoint' | 'function breakpoint' {
    return this.triggers.functions.some(({ id }) => ids.includes(id)) ? 'function breakpoint' : 'breakpoint';
  }

  /** Whether a filter is on and its condition, if it has one, holds. `own` are the scopes that its stop would add. */
  passes(filter: Filter, site: Site, own?: ModelScopes): Eventually<boolean> {
    const conditions = this.triggers.filters[filter];
    if (!conditions) return this.filters.includes(filter);
    return andThen(this.hitWith(conditions, site, own), Boolean);
  }

  watches(name: string): boolean {
    return this.watchedNames.has(name);
  }

  /** For a variable that has just been assigned. `scopes` shows its old and new values. */
  async hitOnAssignment(
    site: Site,
    name: string,
    previous: Binding['value'] | undefined,
  ): Promise<{ breakpointIds: number[]; scopes: ModelScopes } | undefined> {
    const found = this.assignmentAt(site, name, previous);
    const breakpointIds = found && (await this.hitWith(found.breakpoints, site, found.scopes));
    if (!breakpointIds) return undefined;
    await found.announce();
    return { breakpointIds, scopes: found.scopes };
  }

  /** The data breakpoints on that variable, if there are any, and what a stop at them shows and says. */
  assignmentAt(
    site: Site,
    name: string,
    previous: Binding['value'] | undefined,
  ): { breakpoints: Breakpoint[]; scopes: ModelScopes; announce: () => Promise<void> } | undefined {
    const owner = site.scope.chain().find(({ variables }) => variables.has(name));
    if (!owner) return undefined;
    const { activation } = owner;
    const procedure = activation.enclosing ? activation.name : '';
    const watching = this.triggers.data.filter(
      (each) => each.name === name && each.procedure === procedure && each.path === activation.module.source.path,
    );
    if (watching.length === 0) return undefined;
    const named = (value: Binding['value'] = null): Renamed => new Renamed(value, sensitivityOf(name));
    const values = { old: named(previous), new: named(owner.variables.get(name)?.peek) };
    const scopes = { assignment: { variable: name, ...values } };
    const shown = (value: Renamed): Promise<string> => preview(value, site.lane.bridge, this.host.secrets);
    const announce = async (): Promise<void> => {
      const before = previous === undefined ? 'was created as' : `changed from ${await shown(values.old)} to`;
      this.host.say(`${name} ${before} ${await shown(values.new)}`);
    };
    return { breakpoints: watching, scopes, announce };
  }

  /** Any module may still define a procedure, so only the end of the run shows that a name was wrong. */
  noteUnknownProcedures(): void {
    if (this.triggers.functions.length === 0) return;
    const sources = [...new Set(this.modules.values())].map(({ source }) => source);
    const known = new Set([
      ...sources.flatMap(({ program }) => proceduresOf(program).map(({ name }) => name)),
      ...sources.flatMap(({ text }) => text.match(PYTHON_FUNCTION) ?? []),
    ]);
    for (const { name } of this.triggers.functions) {
      if (known.has(name.slice(name.lastIndexOf('.') + 1))) continue;
      this.host.say(`The function breakpoint on ${name} matched no procedure or Python function of this run.`);
    }
  }

  private forgetRemoved(): void {
    this.checker.keepOnly(this.all);
  }

  private hitWith(breakpoints: Breakpoint[], site: Site, own?: ModelScopes): Eventually<Hit> {
    return this.checker.hit(breakpoints, site, () => ({ ...own, ...this.scopesAt(site) }));
  }

  private breakpointsFor(site: Site): Breakpoint[] | undefined {
    const { module, isPython } = site.scope.activation;
    const here = this.breakpointsAt(module.source.path, site.at.line);
    const names = isPython ? this.entered.get(site) : this.boundFunctionEntered(site);
    if (!names) return here;
    return [...(here ?? []), ...this.triggers.functions.filter(({ name }) => names.includes(name))];
  }

  /** A bound file is its function's body, so its first statement in each call enters that function. */
  private boundFunctionEntered({ scope: { activation } }: Site): string[] | undefined {
    const { entry, name, enclosing } = activation;
    if (!entry || enclosing || name !== entry.name || this.begun.has(entry)) return undefined;
    this.begun.add(entry);
    return this.triggers.functions.some((each) => each.name === name) ? [name] : undefined;
  }

  breakpointsAt(path: string, line: number): Breakpoint[] | undefined {
    return (this.byLine.get(path) ?? this.indexLines(path)).get(line);
  }

  private indexLines(path: string): Map<number, Breakpoint[]> {
    const lines = new Map<number, Breakpoint[]>();
    const add = (line: number, each: Breakpoint): unknown => lines.set(line, [...(lines.get(line) ?? []), each]);
    for (const each of this.byPath.get(path) ?? []) add(each.line, each);
    const { functions } = this.triggers;
    const program = functions.length > 0 && this.modules.get(path)?.source.program;
    for (const { name, body } of program ? proceduresOf(program) : []) {
      for (const each of functions) if (each.name === name && body[0]) add(body[0].line, each);
    }
    this.byLine.set(path, lines);
    return lines;
  }
}
