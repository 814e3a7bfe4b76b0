/**
 * Spares a simple fragment its trip to CPython, while its operands are small exact values or parts of objects that the
 * kernel has told of (`python/readings.ts`).
 *
 * The evaluator has no effects, so at the first doubt it gives up and CPython runs the whole fragment. Every error is
 * therefore CPython's own.
 */
import type { Expression, SimpleFragment } from '../../../../grammar/expression-tree';
import { evaluate, giveUp, type ScalarNames } from '../../../expressions/evaluate';
import type { Scalar } from '../../../expressions/scalars';
import { Float, type Part, PyObject, SHORT_TEXT_CHARS, type Value } from '../../../python';
import { type Binding, Capture, type Procedure, type Site } from '../../state';

/** After this many failures in a row, or as many readings that saved no trip, trying costs more than it saves. */
export const MAX_MISSES = 16;

export function isSmall(value: Value | Capture | undefined): value is Scalar {
  if (typeof value === 'number' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'string') return value.length <= SHORT_TEXT_CHARS && value.isWellFormed();
  return value instanceof Float && !Number.isNaN(value.value);
}

export function valueIn(binding: Binding | undefined): Value | undefined {
  const bound = binding?.peek;
  if (!(bound instanceof Capture)) return bound;
  return bound.state === 'filled' ? bound.value : undefined;
}

/** A variable that a fragment mentions, with the object that it had when the fragment began. */
export type Used = [Binding, PyObject];

/** All that is left of a fragment which is one call of a procedure. The arguments come without holds. */
export class DirectCall {
  constructor(
    readonly procedure: Procedure,
    readonly given: Value[],
  ) {}
}

export class Shortcut implements ScalarNames {
  /** After `take`, if that relied on a reading or lacked one: the objects that the fragment mentions. */
  used: Used[] | undefined = undefined;
  /** After `take` has failed: whether a reading of those could have helped, and whether one is worth a trip. */
  lacksReading = false;
  wantsReading = false;
  readonly makesCalls: boolean;
  private site: Site | undefined = undefined;
  private misses = 0;
  private uselessReadings = 0;

  constructor(
    readonly fragment: SimpleFragment,
    /** Every word of it that could be a variable's name. */
    private readonly names: string[],
  ) {
    this.makesCalls = /"kind":"(?:call|len)"/.test(JSON.stringify(fragment));
  }

  /** The fragment's value, or the one that it assigns. Undefined where CPython has to run it. */
  take(site: Site, isAfterReading: boolean): Value | DirectCall | undefined {
    this.used = undefined;
    this.lacksReading = this.wantsReading = false;
    if (this.misses >= MAX_MISSES) return undefined;
    const { value, target } = this.fragment;
    this.site = site;
    try {
      if (target !== undefined && !isSmall(valueIn(site.scope.find(target)))) giveUp();
      const result = (value.kind === 'call' && this.directCall(value.of, value.given)) || this.small(value);
      this.misses = 0;
      // The reading took a trip too, but a call from Python would have taken two.
      if (this.used && (!isAfterReading || result instanceof DirectCall)) site.lane.bridge.readings.noteUse();
      return result;
    } catch {
      this.lacksReading &&= !isAfterReading && site.lane.bridge.activity.isIdle;
      this.wantsReading = this.lacksReading && this.uselessReadings++ < MAX_MISSES;
      if (!this.wantsReading) this.misses++;
      return undefined;
    } finally {
      this.site = undefined;
    }
  }

  /** Its latest reading has saved a trip. */
  readonly noteUse = (): void => void (this.uselessReadings = 0);

  read(name: string): Part {
    const { scope, lane } = this.site as Site;
    const value = valueIn(scope.find(name));
    if (isSmall(value)) return value;
    if (!(value instanceof PyObject)) giveUp();
    this.requireReading();
    return lane.bridge.readings.contentsOf(value) ?? giveUp();
  }

  isBuiltIn(name: string): boolean {
    const { scope, lane } = this.site as Site;
    const { activation } = scope;
    if (scope.find(name) ?? activation.findProcedure(name) ?? activation.findType(name)) return false;
    this.requireReading();
    return lane.bridge.readings.hasStandardBuiltIns(activation.module.source.path) === true;
  }

  private small(node: Expression): Scalar {
    const result = evaluate(node, this);
    return isSmall(result) ? result : giveUp();
  }

  /** Of every object at once, since the history needs a fresh copy of each. */
  private requireReading(): void {
    if (this.used) return;
    const { scope, lane } = this.site as Site;
    const { readings } = lane.bridge;
    let isRead = readings.hasStandardBuiltIns(scope.activation.module.source.path) !== undefined;
    this.used = [];
    for (const name of this.names) {
      const binding = scope.find(name);
      const value = valueIn(binding);
      if (!binding || !(value instanceof PyObject)) continue;
      this.used.push([binding, value]);
      if (!readings.contentsOf(value)) isRead = false;
    }
    this.lacksReading = !isRead;
    if (!isRead) giveUp();
  }

  private directCall(callee: Expression, parts: Expression[]): DirectCall | undefined {
    const site = this.site as Site;
    const { scope } = site;
    const procedure = callee.kind === 'name' && directlyCallable(site, callee.name, parts.length);
    if (!procedure || this.fragment.target !== undefined) return undefined;
    const given = parts.map((part) => {
      const value = part.kind === 'name' && valueIn(scope.find(part.name));
      if (!(value instanceof PyObject)) return this.small(part);
      this.requireReading();
      return value;
    });
    if (!this.used && this.names.some((name) => valueIn(scope.find(name)) instanceof PyObject)) this.requireReading();
    return new DirectCall(procedure, given);
  }
}

/**
 * In a section or a model call, a call from Python has an order to keep. Defaults are Python's to fill in, since a
 * program can replace them.
 */
export function directlyCallable({ scope, lane }: Site, name: string, count: number): Procedure | undefined {
  const procedure = !scope.find(name) && scope.activation.findProcedure(name);
  if (!procedure || lane.section || lane.transactions > 0) return undefined;
  return count === procedure.node.parameters.length ? procedure : undefined;
}

/** Has the kernel tell of these objects and of the file's built-ins, and copy the objects for the history. */
export async function takeReading({ lane, scope }: Site, used: Used[], onUse?: () => void): Promise<void> {
  const { bridge } = lane;
  const { path } = scope.activation.module.source;
  const objects = used.map(([, object]) => object);
  const [[reading, copies], version] = await bridge.read(lane.thread, 'readVariables', path, objects);
  objects.forEach((object, at) => object.adoptCopy(copies[at] ?? object.copy));
  if (reading && version === bridge.readings.version) bridge.readings.add(path, objects, reading, onUse);
}
