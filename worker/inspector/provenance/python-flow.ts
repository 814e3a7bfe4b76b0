/**
 * Which of a fragment's inputs can reach its result, each variable that it assigns, and each argument that it gives a
 * procedure. It is read from the text, once, since watching CPython would slow every run.
 */
import { getOrCreate } from '../../../base/maps';
import { type Clause, clausesOf, type Part, split } from '../../../grammar/python-clauses';

/** By name: true if it is read on every path. `price()` is what that procedure returns, and `args.topic` an option. */
export type Inputs = Map<string, boolean>;

export interface PythonFlow {
  result: Inputs;
  /** All that it reads. */
  all: Inputs;
  assigned: Map<string, Inputs>;
  /** The objects that it plainly changes in place. */
  changed: Map<string, Inputs>;
  /** For each procedure, its calls' arguments by position or keyword. Null where they cannot be told apart. */
  calls: Map<string, (Map<number | string, Inputs> | null)[]>;
}

const NAME = /^[A-Za-z_\x80-\uffff]/;
const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const MUTATORS = new Set(
  `add append appendleft clear discard extend insert pop popitem popleft remove reverse setdefault sort update`.split(
    ' ',
  ),
);
const OPERATOR = /^[-+*/%&|^@]$/;

const isName = (part: Part | undefined): part is string =>
  typeof part === 'string' && NAME.test(part) && !KEYWORDS.has(part);
const isCall = (part: Part | undefined): part is Exclude<Part, string> =>
  typeof part === 'object' && part.opening === '(';

/** What is computed from each of these. */
function allOf(...each: (Inputs | undefined)[]): Inputs {
  const joined: Inputs = new Map();
  for (const inputs of each)
    for (const [name, isSure] of inputs ?? []) joined.set(name, isSure || joined.get(name) === true);
  return joined;
}

/** What is computed from one of the two. */
export function eitherOf(one: Inputs | undefined, other: Inputs): Inputs {
  if (!one) return other;
  const names = [...one.keys(), ...other.keys()];
  return new Map(names.map((name) => [name, one.get(name) === true && other.get(name) === true]));
}

export const perhaps = (inputs: Inputs): Inputs => eitherOf(new Map(), inputs);

export function flowOf(source: string, isProcedure: (name: string) => boolean): PythonFlow {
  const reader = new FlowReader(isProcedure);
  reader.block(clausesOf(source), undefined, false);
  const { result, last, all, assigned, changed, calls } = reader;
  return { result: result ?? last ?? new Map<string, boolean>(), all, assigned, changed, calls };
}

/** What each of the fragment's own names has been computed from so far. */
type Locals = Map<string, Inputs>;

class FlowReader {
  /** Of its `return` statements, and of its last expression. */
  result?: Inputs;
  last?: Inputs;
  readonly all: Inputs = new Map();
  readonly assigned: PythonFlow['assigned'] = new Map();
  readonly changed: PythonFlow['changed'] = new Map();
  readonly calls: PythonFlow['calls'] = new Map();
  private locals: Locals = new Map();

  constructor(private readonly isProcedure: (name: string) => boolean) {}

  /** `control` is what decides whether the block runs. */
  block(clauses: Clause[], control: Inputs | undefined, isInLoop: boolean): void {
    let tested: Inputs | undefined;
    for (const { parts, body } of clauses) {
      const [word, ...rest] = parts;
      if (!body) this.statement(parts, control);
      else if (word === 'def' || word === 'class') this.define(rest, body);
      else if (word === 'with') {
        for (const item of split(rest, ',')) {
          const [entered = [], target = []] = split(item, 'as');
          this.bind(target, this.read(entered), control);
        }
        this.block(body, control, isInLoop);
      } else if (word === 'for' || word === 'while') {
        // The second reading finds what one pass leaves for the next.
        for (let passes = isInLoop ? 1 : 2; passes > 0; passes--) {
          const at = word === 'for' ? rest.indexOf('in') : -1;
          tested = allOf(control, this.read(rest.slice(at + 1)));
          if (at > 0) this.bind(rest.slice(0, at), tested, undefined);
          this.branch(body, tested, true);
        }
      } else {
        const continues = word === 'elif' || word === 'else' || word === 'case';
        tested = allOf(control, continues ? tested : undefined, this.read(rest));
        this.branch(body, tested, isInLoop);
      }
    }
  }

  /** After a block that may not run, a name has either what the block gave it or what it had. */
  private branch(body: Clause[], control: Inputs, isInLoop: boolean): void {
    const before = new Map(this.locals);
    const assigned = new Map(this.assigned);
    this.block(body, control, isInLoop);
    for (const [name, inputs] of this.locals) {
      if (inputs !== before.get(name))
        this.locals.set(name, eitherOf(before.get(name) ?? new Map([[name, true]]), inputs));
    }
    for (const [name, inputs] of this.assigned) this.assigned.set(name, eitherOf(assigned.get(name), inputs));
  }

  /** A function stands for all that its body reads from outside. */
  private define([name, parameters]: Part[], body: Clause[]): void {
    const inner = new FlowReader(this.isProcedure);
    const own = isCall(parameters) ? split(parameters.parts, ',').flatMap((each) => each.find(isName) ?? []) : [];
    for (const each of own) inner.locals.set(each, new Map());
    inner.block(body, undefined, false);
    for (const procedure of inner.calls.keys()) this.calls.set(procedure, [null]);
    const outside = [...inner.all.keys()].map((each) => this.inputsOf(each, this.locals));
    if (isName(name)) this.locals.set(name, perhaps(allOf(...outside)));
  }

  private statement(parts: Part[], control: Inputs | undefined): void {
    const [first, ...rest] = parts;
    if (first === 'global' || first === 'nonlocal' || first === 'import' || first === 'from') return;
    if (first === 'return') return void (this.result = eitherOf(this.result, allOf(control, this.read(rest))));
    if (first === 'del') return this.bind(rest, allOf(control), control);
    const lambda = parts.indexOf('lambda');
    const sign = parts.findLastIndex(
      (part, at) => (lambda < 0 || at < lambda) && (part === '=' || part === '<<=' || part === '>>='),
    );
    if (sign < 0) {
      const inputs = (this.last = allOf(control, this.read(parts, this.locals, control)));
      // Any method that is called for its effect may change its object.
      if (isName(first) && rest[0] === '.' && this.locals.has(first)) this.locals.set(first, inputs);
      return;
    }
    const isAugmented = parts[sign] !== '=' || OPERATOR.test(parts[sign - 1] as string);
    const targets = parts.slice(0, sign);
    const values = parts.slice(sign + 1);
    const inputs = allOf(
      control,
      this.read(values, this.locals, control),
      isAugmented ? this.read(targets) : undefined,
    );
    const [names, items] = [split(targets, ','), split(values, ',')];
    if (names.length > 1 && names.length === items.length && !targets.includes('=')) {
      const each = items.map((item) => allOf(control, this.read(item)));
      return names.forEach((name, at) => this.bind(name, each[at] as Inputs, control));
    }
    for (const target of split(targets, '=')) this.bind(split(target, ':')[0] ?? [], inputs, control);
    // For a list, `+=` works in place.
    if (isAugmented && isName(first)) this.changed.set(first, allOf(this.changed.get(first), inputs));
  }

  private bind(targets: Part[], inputs: Inputs, control: Inputs | undefined): void {
    for (const target of split(targets, ',')) {
      const [first, second] = target[0] === '*' ? target.slice(1) : target;
      if (typeof first === 'object') this.bind(first.parts, inputs, control);
      else if (!isName(first)) continue;
      else if (second === '.' || typeof second === 'object') this.change(first, allOf(inputs, this.read(target)));
      else {
        this.locals.set(first, inputs);
        this.assigned.set(first, inputs);
      }
    }
  }

  private change(name: string, inputs: Inputs): void {
    const now = allOf(this.inputsOf(name, this.locals), inputs);
    this.locals.set(name, now);
    this.changed.set(name, allOf(this.changed.get(name), now));
    if (this.assigned.has(name)) this.assigned.set(name, now);
  }

  private inputsOf(name: string, locals: Locals): Inputs {
    const inputs = locals.get(name) ?? new Map([[name, true]]);
    for (const each of inputs.keys()) this.all.set(each, true);
    return inputs;
  }

  /** An expression, or several with commas between them. */
  private read(parts: Part[], outer = this.locals, control?: Inputs): Inputs {
    const isComprehension = parts.includes('for');
    const locals = isComprehension || parts.includes('lambda') ? this.withOwnNames(parts, outer) : outer;
    const runs = isComprehension ? [parts] : split(parts, ',');
    return allOf(...runs.map((run) => this.readOne(run, locals, control)));
  }

  /** A comprehension's variables stand for what they run over, and a lambda's parameters for nothing. */
  private withOwnNames(parts: Part[], outer: Locals): Locals {
    const locals = new Map(outer);
    const namesIn = (some: Part[]): string[] =>
      some.flatMap((part) => (typeof part === 'object' ? namesIn(part.parts) : isName(part) ? part : []));
    for (const [at, part] of parts.entries()) {
      if (part !== 'for' && part !== 'lambda') continue;
      const end = parts.indexOf(part === 'for' ? 'in' : ':', at);
      const after = parts.findIndex((each, place) => place > end && (each === 'for' || each === 'if'));
      const iterable = part === 'for' && end > 0 ? parts.slice(end + 1, after < 0 ? undefined : after) : [];
      const inputs = this.readOne(iterable, locals, undefined);
      for (const name of namesIn(parts.slice(at + 1, end))) locals.set(name, inputs);
    }
    return locals;
  }

  private readOne(parts: Part[], locals: Locals, control: Inputs | undefined): Inputs {
    const [sure, unsure]: [Inputs[], Inputs[]] = [[], []];
    // Of `a if b else c` only `b` is sure to be read, and of `a and b` only `a`.
    let found = parts.includes('else') ? unsure : sure;
    let isFirstTest = true;
    for (let at = 0; at < parts.length; at++) {
      const [part, next] = [parts[at] as Part, parts[at + 1]];
      if (typeof part === 'object') found.push(this.read(part.parts, locals, control));
      else if (part === 'if' && isFirstTest) [found, isFirstTest] = [sure, false];
      else if (part === 'for') found = sure;
      else if (part === 'else' || part === 'and' || part === 'or') found = unsure;
      else if (!isName(part) || parts[at - 1] === '.' || next === '=') continue;
      else if (next === ':=') {
        const inputs = allOf(control, this.readOne(parts.slice(at + 2), locals, control));
        this.bind([part], inputs, control);
        found.push(inputs);
        break;
      } else if (!locals.has(part) && this.isProcedure(part)) {
        getOrCreate(this.calls, part, () => []).push(isCall(next) ? this.argumentsOf(next.parts, locals) : null);
        found.push(this.inputsOf(`${part}()`, locals));
        if (isCall(next)) at++;
      } else {
        found.push(this.inputsOf(part === 'args' ? optionAt(parts, at) : part, locals));
        const call = mutatingCallAt(parts, at);
        if (call) this.change(part, allOf(control, this.read(call.slice(1), locals)));
      }
    }
    return allOf(perhaps(allOf(...unsure)), ...sure);
  }

  private argumentsOf(parts: Part[], locals: Locals): Map<number | string, Inputs> | null {
    const runs = parts.includes('for') ? [parts] : split(parts, ',');
    const given = runs.map((run, at): [number | string, Inputs] => [
      run[1] === '=' ? (run[0] as string) : at,
      this.read(run, locals),
    ]);
    return runs.some(([first]) => first === '*') ? null : new Map(given);
  }
}

function optionAt(parts: Part[], at: number): string {
  const name = parts[at + 2];
  return parts[at + 1] === '.' && isName(name) && !isCall(parts[at + 3]) ? `args.${name}` : 'args';
}

/** The parts of `rows[key].append(row)`, if such a call starts at this name. */
function mutatingCallAt(parts: Part[], start: number): Part[] | undefined {
  for (let at = start + 1; ;) {
    if (typeof parts[at] === 'object' && !isCall(parts[at])) at++;
    else if (parts[at] !== '.') return undefined;
    else if (!isCall(parts[at + 2])) at += 2;
    else return MUTATORS.has(parts[at + 1] as string) ? parts.slice(start, at + 3) : undefined;
  }
}
