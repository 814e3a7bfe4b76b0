/** The events that one run of a fragment takes in, and which of them reach each thing that it makes. */
import { getOrCreate } from '../../../base/maps';
import type { Python } from '../../../grammar/tree';
import type { Site } from '../../interpreter/state';
import { type EventId, NO_EVENT } from '../../protocol/history/events';
import { eitherOf, flowOf, type Inputs, perhaps, type PythonFlow } from './python-flow';

/** Positions among a plan's names. `~position` marks one that is read on some paths only. */
type Edges = number[];

/** A flow in the form that is quick to follow, since a loop does so at each pass. */
class Plan {
  readonly names: string[];
  readonly result: Edges;
  /** For a name that is no variable: the event of that option or name of the prelude, once it has been looked for. */
  readonly fixed: (EventId | undefined)[] = [];
  private readonly edges = new Map<Inputs, Edges>();
  /** By procedure and parameter, then by position. */
  private readonly arguments = new Map<string, Edges[]>();
  /** What the prelude's functions may read of their caller's variables. */
  private readonly hidden: string[];
  private readonly preludeNames: Set<string>;

  constructor(
    readonly flow: PythonFlow,
    { scope }: Site,
  ) {
    this.preludeNames = scope.activation.module.preludeNames;
    this.hidden = this.callsPrelude(flow.all) ? [...scope.modules.callerNames] : [];
    this.names = [...new Set([...flow.all.keys(), ...this.hidden])];
    this.result = this.edgesOf(flow.result);
  }

  edgesOf(inputs: Inputs): Edges {
    return (
      this.edges.get(inputs) ??
      getOrCreate(this.edges, inputs, () => {
        const hidden = this.callsPrelude(inputs) ? this.hidden.filter((name) => !inputs.has(name)) : [];
        return [...inputs.keys(), ...hidden].map((name) => this.edgeTo(name, inputs.get(name)));
      })
    );
  }

  edgesOfArgument(procedure: string, position: number, parameter: string): Edges {
    const known = getOrCreate(this.arguments, `${procedure} ${parameter}`, () => []);
    if (known[position]) return known[position];
    const { flow } = this;
    let inputs: Inputs | undefined;
    for (const call of flow.calls.get(procedure) ?? [null]) {
      const given = call ? (call.get(position) ?? call.get(parameter) ?? NO_INPUTS) : variablesOf(flow);
      inputs = eitherOf(inputs, given);
    }
    return (known[position] = [...(inputs ?? [])].map(([name, isSure]) => this.edgeTo(name, isSure)));
  }

  private edgeTo(name: string, isSure: boolean | undefined): number {
    const at = this.names.indexOf(name);
    return isSure ? at : ~at;
  }

  private callsPrelude(inputs: Inputs): boolean {
    return [...inputs.keys()].some((name) => this.preludeNames.has(name));
  }
}

const plans = new WeakMap<Python, Plan>();

export const asGuess = (id: number): number => (id < 0 ? id : ~id);

export class FragmentReads {
  private readonly plan: Plan;
  /** By position among the plan's names. */
  private readonly events: EventId[];
  /** What procedures have returned, by the same position. Under -1, those that the text does not name. */
  private returns: Map<number, EventId[]> | undefined = undefined;

  /** `fixedInput` gives the event behind a name that is no variable. */
  constructor(site: Site, python: Python, fixedInput: (site: Site, name: string) => EventId) {
    const { scope } = site;
    const plan = (this.plan = plans.get(python) ?? planFor(site, python));
    // Of its final length, since an array that grows takes room for sixteen more.
    const events = (this.events = new Array<EventId>(plan.names.length));
    for (let at = 0; at < plan.names.length; at++) {
      const name = plan.names[at] as string;
      const binding = scope.find(name);
      events[at] = binding ? (binding.note?.origin ?? NO_EVENT) : (plan.fixed[at] ??= fixedInput(site, name));
    }
  }

  /** It has read a later value of the variable than the one at its start. */
  saw(name: string, event: EventId): void {
    const at = this.plan.names.indexOf(name);
    if (at >= 0) this.events[at] = event;
  }

  returned(procedure: string, events: EventId[]): void {
    const at = this.plan.names.indexOf(`${procedure}()`);
    getOrCreate((this.returns ??= new Map<number, EventId[]>()), at, () => []).push(...events);
  }

  addResultTo(origins: number[]): void {
    this.follow(this.plan.result, origins);
  }

  ofAssigned(name: string): number[] {
    const inputs = this.plan.flow.assigned.get(name);
    return inputs ? this.follow(this.plan.edgesOf(inputs), []) : this.ofAnything();
  }

  /** Undefined unless its text plainly changes that object. */
  ofChanged(name: string): number[] | undefined {
    const inputs = this.plan.flow.changed.get(name);
    return inputs && this.follow(this.plan.edgesOf(inputs), []);
  }

  /** For what its text does not explain. */
  ofAnything(): number[] {
    return this.follow(this.plan.edgesOf(this.plan.flow.all), []).map(asGuess);
  }

  ofArgument(procedure: string, position: number, parameter: string): number[] {
    return this.follow(this.plan.edgesOfArgument(procedure, position, parameter), [], true);
  }

  /** An argument takes only a procedure's latest result, or a comprehension would cost the square of its length. */
  private follow(edges: Edges, origins: number[], isArgument = false): number[] {
    const { events, returns } = this;
    // Counted, since an iterator is dear until V8 has optimised a loop's first thousands of passes.
    for (let place = 0; place < edges.length; place++) {
      const edge = edges[place] as number;
      const at = edge < 0 ? ~edge : edge;
      const event = events[at] ?? NO_EVENT;
      if (event !== NO_EVENT) origins.push(edge < 0 ? ~event : event);
      const results = returns?.get(at);
      // A procedure that has returned was called, on whichever path.
      if (results) for (const result of isArgument ? results.slice(-1) : results) origins.push(result);
    }
    if (returns && !isArgument) for (const result of returns.get(-1) ?? []) origins.push(asGuess(result));
    return origins;
  }
}

const NO_INPUTS: Inputs = new Map();

const variablesOf = ({ all }: PythonFlow): Inputs =>
  perhaps(new Map([...all].filter(([name]) => !name.endsWith('()'))));

function planFor(site: Site, python: Python): Plan {
  const { scope } = site;
  const flow = flowOf(python.source, (name) => !scope.find(name) && scope.activation.findProcedure(name) !== undefined);
  const plan = new Plan(flow, site);
  plans.set(python, plan);
  return plan;
}
