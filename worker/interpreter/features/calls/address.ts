/**
 * Names a place in a run so that another run of the program finds it again, also after edits elsewhere.
 *
 * An address has a step for each Kedi frame, outermost first, such as `show#1kq0zb3@2 > roll:[face]#0x81ma7`. A step
 * names a statement by its procedure, what it is, and a digest of its own words, and then gives the pass of each loop
 * around it. It holds no line, no file name, and nothing of the headers of the blocks around the statement.
 */
import { getOrCreate, memoized } from '../../../../base/maps';
import { innerStatements } from '../../../../grammar/stoppable-lines';
import type * as tree from '../../../../grammar/tree';
import type { Value } from '../../../python';
import { type Activation, isRoot, type Place, type Scope, type Site, stackOf } from '../../state';

const STEP = ' > ';
/** Past this length the middle of an address gives way to a digest, so that deep recursion stays linear. */
const FOLD_CHARS = 1000;
/** Where a statement stands, and the statements within it. */
const NOT_ITS_WORDS = new Set(['line', 'column', 'sourceLine', 'body', 'otherwise', 'map', 'process']);

const namesIn = memoized((program: tree.Program) => new StatementNames(program));
/** The steps that lead to a frame. */
const prefixes = new WeakMap<Activation, string>();

/** The same each time that one pass of one statement's Python calls a procedure again. */
export function addressOf(site: Place): string {
  const { activation } = site.scope;
  if (activation.isPython) return addressOf(activation.caller as Place);
  const passes = ownScopes(site.scope).flatMap(({ pass }) => (pass > 0 ? [`@${pass}`] : []));
  const prefix = getOrCreate(prefixes, activation, () => prefixOf(site));
  return prefix + namesIn(activation.module.source.program).of(site.at) + passes.join('');
}

/** Gives each call of a run an address of its own: a repeat at one address is marked `*2`, `*3` and so on. */
export class CallAddresses {
  private readonly counts = new Map<string, number>();

  next(site: Place): string {
    const address = addressOf(site);
    const count = (this.counts.get(address) ?? 0) + 1;
    this.counts.set(address, count);
    return count > 1 ? `${address}*${count}` : address;
  }
}

/** What a call's tools and hooks run is addressed from that call. */
export function addressBelow(frame: Activation, call: string): void {
  prefixes.set(frame, folded(call) + STEP);
}

/** Whether the run may yet come to `address` by other statements than those that led to `site`. */
export function liesAhead(address: string, site: Site): boolean {
  const [there, here] = [statementsIn(address), statementsIn(addressOf(site))];
  if (there.join() === here.join()) return false;
  const { modules } = site.scope;
  const files = [...modules.values()].map(({ source }) => namesIn(source.program));
  const exists = (name = ''): boolean => files.some((file) => file.has(name));
  // A prompt that is still there may be called by a statement that has been edited, or that we have no name for.
  if (!there.every(exists)) return exists(there.at(-1)) && there.at(-1) !== here.at(-1);
  const main = files[0] as StatementNames;
  return (main.topLevelIndex(there[0]) ?? -1) >= (main.topLevelIndex(here[0]) ?? Infinity);
}

/** Whether edits may have turned `address` into that of `site`: each of its statements is the same one here, or gone. */
export function mayHaveMoved(address: string, site: Site): boolean {
  const here = statementsIn(addressOf(site));
  const files = [...site.scope.modules.values()].map(({ source }) => namesIn(source.program));
  return statementsIn(address).every((name, at) => name === here[at] || !files.some((file) => file.has(name)));
}

function statementsIn(address: string): string[] {
  return address.split(STEP).map((step) => step.replace(/[@*(].*/, ''));
}

function prefixOf({ scope }: Place): string {
  const { caller, enclosing, name, entry } = scope.activation;
  if (entry && entry.caller === caller) {
    // Python's lines have no names, so a call from there is known by its arguments, on whichever thread it is made.
    const statement = stackOf(caller).find((place) => !place.scope.activation.isPython && !isRoot(place));
    const step = `${entry.name}(${digestOfValues(scope, entry.given)})${STEP}`;
    return statement ? folded(addressOf(statement)) + STEP + step : step;
  }
  if (!caller) return enclosing ? name + STEP : '';
  if (!caller.startsThread || caller.scope.activation.caller) return folded(addressOf(caller)) + STEP;
  // No statement started the program's own thread, so only its arguments tell it from the others.
  const { parameters = [] } = caller.at as Partial<tree.Procedure>;
  const values = [...(ownScopes(scope)[0] as Scope).variables.values()].slice(0, parameters.length);
  const given = values.map(({ peek }) => peek);
  return `thread(${digestOfValues(scope, given)})${STEP}`;
}

function digestOfValues({ modules }: Scope, values: (Value | object)[]): string {
  return digest(modules.blank(values.map((value) => (typeof value === 'object' ? '' : String(value))).join('\n')));
}

/** The scopes of one frame, outermost first. */
function ownScopes(scope: Scope): Scope[] {
  const { parent, activation } = scope;
  return parent?.activation === activation ? [...ownScopes(parent), scope] : [scope];
}

function folded(address: string): string {
  return address.length <= FOLD_CHARS ? address : `${address.split(STEP, 1).join()}${STEP}...(${digest(address)})`;
}

/** A name for each statement of a file. Those of one procedure that read alike are numbered: `~2`, `~3` and so on. */
class StatementNames {
  private readonly names = new Map<tree.Position, string>();
  /** By name: the index of the top-level statement that holds it, unless that is a procedure. */
  private readonly places = new Map<string, number | undefined>();
  private readonly counts = new Map<string, number>();

  constructor({ prelude, statements }: tree.Program) {
    if (prelude) this.add(prelude, '', -1);
    for (const [index, statement] of statements.entries()) this.add(statement, '', index);
  }

  /** What is no statement, such as the body of a test case, is named by its frame alone. */
  of(at: tree.Position): string {
    return this.names.get(at) ?? 'body';
  }

  has(name: string): boolean {
    return this.places.has(name);
  }

  topLevelIndex(name = ''): number | undefined {
    return this.places.get(name);
  }

  private add(statement: tree.Statement, owner: string, index: number | undefined): void {
    const isProcedure = statement.kind === 'procedure';
    const words = JSON.stringify(statement, (key, value: unknown) => (NOT_ITS_WORDS.has(key) ? undefined : value));
    const plain = `${owner}${labelOf(statement)}#${digest(words)}`;
    const count = (this.counts.get(plain) ?? 0) + 1;
    const name = count > 1 ? `${plain}~${count}` : plain;
    this.counts.set(plain, count);
    this.names.set(statement, name);
    this.places.set(name, isProcedure ? undefined : index);
    for (const inner of innerStatements(statement)) {
      if (isProcedure) this.add(inner, `${owner}${statement.name}:`, undefined);
      else this.add(inner, owner, index);
    }
  }
}

function labelOf(statement: tree.Statement): string {
  if (statement.kind === 'invoke' || statement.kind === 'init') return `[${statement.target.name}]`;
  if (statement.kind === 'optimize') return labelOf(statement.prompt);
  if (statement.kind === 'prompt')
    return `[${statement.text.segments.flatMap((each) => (each.kind === 'target' ? [each.name] : [])).join()}]`;
  if (statement.kind === 'assign') return `[${statement.name}]`;
  return 'name' in statement ? statement.name : statement.kind;
}

/** 32-bit FNV-1a over UTF-16 units. Recordings store it, so it may not change. */
function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36).padStart(7, '0');
}
