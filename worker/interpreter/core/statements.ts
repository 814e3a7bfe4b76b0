/** The statements of the core language that have no block. */
import { memoized } from '../../../base/maps';
import type * as tree from '../../../grammar/tree';
import { andThen, type Eventually } from '../../eventually';
import { using, type Value } from '../../python';
import type { Site } from '../state';
import { contractFor } from './contracts';
import type { Executor, Outcome } from './executor';
import type { Sections } from './lanes/sections';
import { hasWrite, usesOfStatement } from './lanes/uses';
import { runFragment } from './python/fragments';
import { evaluate, pythonText } from './text';
import { TEXT, validate } from './validation';
import { ownerOf, rebind, store, usingValid } from './variables';

export function executeInit(site: Site, { target: { name, type }, value: expression }: tree.Init): Eventually<void> {
  const keep = (value: Value): Eventually<void> =>
    andThen(type && contractFor(site, type), (contract) =>
      andThen(validate(site, contract ?? TEXT, value, name), (valid) =>
        usingValid(value, valid, () => store(site, name, valid, contract)),
      ),
    );
  return andThen(evaluate(site, expression), (value) => using(value, keep));
}

/** The statements that may read a variable and then rebind it. Beside a tool or a thread, each is a section. */
export function executeRebinding(
  site: Site,
  statement: tree.Assign | tree.Fragment,
  { lanes }: Executor,
): Eventually<void> {
  const { section, kind } = site.lane;
  const isBesideTool = lanes.sections.expectsTools && lanes.hasJobs && (!section || section.kind === 'statement');
  return isBesideTool || kind === 'python-thread'
    ? rebindInSection(site, statement, lanes.sections)
    : rebindAt(site, statement);
}

async function rebindInSection(site: Site, statement: tree.Assign | tree.Fragment, sections: Sections): Promise<void> {
  const all = await usesOfStatement(site, statement);
  const work = (): Eventually<void> => rebindAt(site, statement);
  return hasWrite(all) ? sections.run('statement', site, { all }, all, work) : work();
}

function rebindAt(site: Site, statement: tree.Assign | tree.Fragment): Eventually<void> {
  if (statement.kind === 'fragment') return andThen(runFragment(site, statement.python, 'effect'), () => undefined);
  const value = evaluate(site, statement.value);
  // A small value that is at hand needs no closure, which a loop would make at each pass.
  return typeof value === 'object' ? assignHeld(site, statement.name, value) : assign(site, statement.name, value);
}

function assign(site: Site, name: string, value: Value): Eventually<void> {
  return rebind(site, name, ownerOf(site, name), value);
}

function assignHeld(site: Site, name: string, value: Eventually<Value>): Eventually<void> {
  return andThen(value, (held) => using(held, () => assign(site, name, held)));
}

export function executeReturn(site: Site, statement: tree.Return): Eventually<Outcome> {
  return andThen(evaluate(site, returnedExpression(statement)), (value) => {
    site.lane.listener?.reads?.returning(site);
    return { value };
  });
}

/** A return fence of one line that does not start with `return` is an expression. */
const returnedExpression = memoized(({ value }: tree.Return): tree.Expression => {
  const isExpression =
    value.kind === 'python' && value.form === 'fence' && /^(?!return\b|#).+$/.test(value.source.trim());
  return isExpression ? { ...value, form: 'inline' } : value;
});

export async function executeShow(site: Site, { value }: tree.Show, write: (text: string) => unknown): Promise<void> {
  const text = await using(await evaluate(site, value), (shown) => pythonText(site, shown));
  await write(`${text}\n`);
}
