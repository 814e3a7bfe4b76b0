/** Every statement passes through `executeStatement`, which tells the listener of it and gives its error a place. */
import { setImmediate } from 'node:timers/promises';
import type * as tree from '../../grammar/tree';
import { andThen, type Eventually } from '../eventually';
import { using } from '../python/holds';
import type { Value } from '../python/values';
import { executeAuto } from './auto';
import { executeInvoke, executePrompt } from './calls/prompts';
import { contractFor, TEXT, validate } from './contracts';
import { executeFor, executeIf, executeWhile } from './control-flow';
import { executeDirective } from './directives/directives';
import { raiseAt } from './failures';
import { runFragment } from './python/fragments';
import type { Lane } from './lanes';
import type { Hold } from './listener';
import { bindImport, passDefinition } from './modules';
import { defineProcedure, defineType } from './procedures';
import type { Scope, Site } from './scope';
import { asStatement, needsOwnSection } from './sharing/access';
import { executeAwait, executeSend, executeTask, executeTaskGroup } from './subagents/tasks';
import { evaluate, pythonText } from './text';
import { ownerOf, rebind, store, usingValid } from './variables';

/** A lane that never waits lets the event loop run this often, so that `pause` and the other lanes get through. */
const STATEMENTS_PER_BREATH = 4096;

/** A return on its way out of the blocks around it. */
export type Outcome = { value: Value } | undefined;

/** Makes no promise until a statement has to wait, since a loop's pass is often over sooner than one could be made. */
export function executeBlock(lane: Lane, scope: Scope, statements: tree.Statement[]): Eventually<Outcome> {
  for (let at = 0; at < statements.length; at++) {
    const outcome = executeStatement(lane, scope, statements[at] as tree.Statement);
    if (outcome instanceof Promise) return finishBlock(outcome, lane, scope, statements.slice(at + 1));
    if (outcome) return outcome;
  }
  return undefined;
}

async function finishBlock(
  pending: Promise<Outcome | void>,
  lane: Lane,
  scope: Scope,
  rest: tree.Statement[],
): Promise<Outcome> {
  let outcome = await pending;
  for (const statement of rest) outcome ??= await executeStatement(lane, scope, statement);
  return outcome ?? undefined;
}

function executeStatement(lane: Lane, scope: Scope, statement: tree.Statement): Eventually<Outcome | void> {
  const site: Site = (lane.site = { lane, scope, at: statement });
  lane.section?.reach(site, statement);
  const mustBreathe = ++lane.run.statementCount % STATEMENTS_PER_BREATH === 0;
  const hold = mustBreathe ? breathe(site, statement) : announce(site, statement);
  return hold ? executeAfter(hold, site, statement) : executeAt(site, statement);
}

async function breathe(site: Site, statement: tree.Statement): Promise<void> {
  await setImmediate();
  await announce(site, statement);
}

function announce(site: Site, { kind }: tree.Statement): Hold {
  // An import's own stop came when it was loaded.
  if (kind === 'import' || site.scope.activation.module.source.isLibrary) return undefined;
  return site.lane.run.listener?.statement(site);
}

async function executeAfter(hold: Promise<void>, site: Site, statement: tree.Statement): Promise<Outcome | void> {
  await hold;
  return executeAt(site, statement);
}

function executeAt(site: Site, statement: tree.Statement): Eventually<Outcome | void> {
  site.lane.signal?.throwIfAborted();
  try {
    const { interrupts, lanes } = site.lane.run;
    const outcome =
      interrupts.isPending && site.lane === lanes.main
        ? interrupts.raisePending().then(() => execute(site, statement))
        : execute(site, statement);
    return outcome instanceof Promise ? outcome.catch((error: unknown) => raiseAt(site, error)) : outcome;
  } catch (error) {
    return raiseAt(site, error);
  }
}

function execute(site: Site, statement: tree.Statement): Eventually<Outcome | void> {
  switch (statement.kind) {
    case 'init':
      return initialise(site, statement);
    case 'assign':
    case 'fragment':
      return needsOwnSection(site.lane) ? executeInSection(site, statement) : executeRebinding(site, statement);
    case 'return':
      return andThen(evaluate(site, returnedExpression(statement)), (value) => ({ value }));
    case 'show':
      return show(site, statement);
    case 'if':
      return executeIf(site, statement);
    case 'while':
      return executeWhile(site, statement);
    case 'for':
      return executeFor(site, statement);
    case 'procedure':
    case 'type':
    case 'profile':
    case 'capability':
      return define(site, statement);
    case 'import':
      return bindImport(site, statement);
    case 'directive':
      return executeDirective(site, statement);
    case 'prompt':
      return executePrompt(site, statement);
    case 'invoke':
      return executeInvoke(site, statement);
    case 'auto':
      return executeAuto(site);
    case 'optimize':
      return import('./optimize').then(({ executeOptimize }) => executeOptimize(site, statement));
    case 'task':
      return executeTask(site, statement);
    case 'send':
      return executeSend(site, statement);
    case 'await':
      return executeAwait(site, statement);
    case 'taskGroup':
      return executeTaskGroup(site, statement);
  }
}

function initialise(site: Site, { target: { name, type }, value: expression }: tree.Init): Eventually<void> {
  const keep = (value: Value): Eventually<void> =>
    andThen(type && contractFor(site, type), (contract) =>
      andThen(validate(site, contract ?? TEXT, value, name), (valid) =>
        usingValid(value, valid, () => store(site, name, valid, contract)),
      ),
    );
  return andThen(evaluate(site, expression), (value) => using(value, keep));
}

/** The statements that may read a variable and then rebind it. */
function executeRebinding(site: Site, statement: tree.Assign | tree.Fragment): Eventually<void> {
  if (statement.kind === 'fragment') return andThen(runFragment(site, statement.python, 'effect'), () => undefined);
  const { name, value: expression } = statement;
  return andThen(evaluate(site, expression), (value) =>
    using(value, () => rebind(site, name, ownerOf(site, name), value)),
  );
}

function executeInSection(site: Site, statement: tree.Assign | tree.Fragment): Promise<void> {
  return asStatement(site, statement, () => executeRebinding(site, statement));
}

const fenceExpressions = new WeakMap<tree.Python, tree.Python>();

/** A return fence of one line that does not start with `return` is an expression. */
function returnedExpression({ value }: tree.Return): tree.Expression {
  if (value.kind !== 'python' || value.form !== 'fence') return value;
  let expression = fenceExpressions.get(value);
  if (!expression) {
    const isExpression = /^(?!return\b|#).+$/.test(value.source.trim());
    fenceExpressions.set(value, (expression = isExpression ? { ...value, form: 'inline' } : value));
  }
  return expression;
}

async function show(site: Site, { value }: tree.Show): Promise<void> {
  const text = await using(await evaluate(site, value), (shown) => pythonText(site, shown));
  site.lane.run.host.write(`${text}\n`);
}

async function define(site: Site, node: tree.Procedure | tree.TypeDefinition | tree.Profile): Promise<void> {
  if (passDefinition(site, node)) return;
  if (node.kind === 'type') await defineType(site, node);
  if (node.kind === 'procedure') (await defineProcedure(site, node)).configuration = site.scope.configuration;
}
