/** The text of a logpoint. It is masked as any console output is, on its way out of the supervisor. */
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import type { DebugExpression, LogMessage } from '../../../grammar/expression-tree';
import { Binding, Capture, Scope, type Site } from '../../interpreter/state';
import { budgets } from '../../protocol/budgets';
import { PENDING } from '../../protocol/evaluation';
import { literalOf } from '../../protocol/previews';
import { RowMaker } from '../../protocol/rows';
import { textOf } from '../../protocol/snapshot';
import { type Bridge, drop, PyObject } from '../../python';
import { evaluateAt } from '../evaluation/evaluate';
import { wordsIn } from '../evaluation/operands';
import { rowOf } from '../evaluation/results';
import { Renamed, type Shown } from '../snapshots/describing';
import { canWaitFor, settled, waitOnLane } from './answers';
import type { ConditionShortcut, ScopesAt } from './shortcut';

/** A message that needs an answer is printed when that has come, with the values that its lane had at the logpoint. */
export class Logpoints {
  /** Each message that waits, by the function that ends its wait. */
  private readonly waiting = new Map<Promise<unknown>, () => void>();

  constructor(
    private readonly secrets: Secrets,
    private readonly shortcut: ConditionShortcut,
    private readonly say: (text: string) => void,
  ) {}

  /** Resolves when the lane may go on. */
  async log(message: LogMessage, site: Site, scopesAt: ScopesAt): Promise<void> {
    const parts: (string | ((ended: Promise<void>) => Promise<string>))[] = [];
    for (const part of message) parts.push(typeof part === 'string' ? part : await this.partAt(part, site, scopesAt));
    if (parts.every((part) => typeof part === 'string')) return this.say(parts.join(''));

    let end!: () => void;
    const ended = new Promise<void>((resolve) => (end = resolve));
    const texts = parts.map(async (part) => (typeof part === 'string' ? part : part(ended)));
    const printed: Promise<unknown> = Promise.all(texts).then((all) => {
      this.say(all.join(''));
      this.waiting.delete(printed);
    });
    this.waiting.set(printed, end);
  }

  /** Prints what still waits, since no more answers will come. */
  finish(): Promise<unknown> {
    for (const end of this.waiting.values()) end();
    return Promise.all(this.waiting.keys());
  }

  /** The text, or the function that waits for it. */
  private async partAt(
    expression: DebugExpression,
    site: Site,
    scopesAt: ScopesAt,
  ): Promise<string | ((ended: Promise<void>) => Promise<string>)> {
    const text = await this.textAt(expression, site, scopesAt);
    if (typeof text === 'string') return text;
    const words = wordsIn(expression.source);
    if (words.some((name) => mayChange(site.scope, name)) && canWaitFor(site, text)) {
      await waitOnLane(site, text);
      return this.partAt(expression, site, scopesAt);
    }
    const [scope, scopes] = [copyOf(site.scope, words), scopesAt(site)];
    return async (ended) => {
      let late: string | Capture[] = text;
      for (let isOver = false; typeof late !== 'string' && !isOver;) {
        isOver = (await Promise.race([settled(late), ended])) === undefined;
        late = await this.textAt(expression, { ...site, scope }, () => scopes);
      }
      for (const { peek } of scope.variables.values()) drop(peek);
      return typeof late === 'string' ? late : PENDING;
    };
  }

  /** Or the captures that it needs. */
  private async textAt(expression: DebugExpression, site: Site, scopesAt: ScopesAt): Promise<string | Capture[]> {
    const { secrets } = this;
    const { bridge } = site.lane;
    const scalar = this.shortcut.take(expression, site, scopesAt);
    if (scalar !== undefined) return preview(scalar, bridge, secrets);
    try {
      return await bridge.inspect(async () => {
        const outcome = await evaluateAt(site, expression.source, { secrets, modelScopes: scopesAt(site) });
        if (outcome.kind === 'value') return preview(new Renamed(outcome.value, outcome.sensitivity), bridge, secrets);
        if (outcome.kind === 'waiting') return outcome.captures;
        return outcome.kind === 'redacted' ? VALUE_MARKER : `<${outcome.message}>`;
      });
    } catch (error) {
      return `<${(error as Error).message}>`;
    }
  }
}

/** Whether the program could change what the name stands for in place, if its lane went on. */
function mayChange(scope: Scope, name: string): boolean {
  const bound = scope.find(name)?.peek;
  if (bound === undefined) return scope.activation.module.preludeNames.has(name);
  const value = bound instanceof Capture ? bound.value : bound;
  return value instanceof PyObject && !(value.exact && value.type === 'str');
}

/** A block in which these names keep the values of now, each with a hold. */
function copyOf(scope: Scope, names: string[]): Scope {
  const copy = new Scope(scope, scope.activation, scope.configuration);
  for (const name of names) {
    const binding = scope.find(name);
    if (binding) copy.variables.set(name, new Binding(binding.value));
  }
  return copy;
}

/** A value on one line, within the budgets of the variables view. */
export async function preview(value: Shown, python: Bridge, secrets: Secrets): Promise<string> {
  const row = await rowOf(value, python, new RowMaker(secrets), budgets.modelStringChars);
  return textOf(row) ?? literalOf(row);
}
