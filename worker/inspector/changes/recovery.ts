/** Turns `retry` or `skip` into the remedy for a failure. A value is checked here, while a refusal still loses nothing. */
import type * as tree from '../../../grammar/tree';
import { contractFor } from '../../interpreter/core/contracts';
import { TEXT, validate } from '../../interpreter/core/validation';
import { ownerOf, rebind, store } from '../../interpreter/core/variables';
import { type Gap, templateFormat, valueFormat } from '../../interpreter/features/calls/answer-formats';
import { gapOf } from '../../interpreter/features/calls/drafts';
import type { Contract, FailedCall, FailedStatement, Failure, Site } from '../../interpreter/state';
import type { RecoverRequest } from '../../protocol/recovery';
import { hold, type Value } from '../../python';
import { offerFor, targetsOf } from '../recovery-offer';
import { refuseMarkers } from './changes';
import { checkedAnswer } from './model-call';
import { type Surroundings, typedValue } from './values';

type Instead = (FailedStatement['remedy'] & { action: 'skip' })['instead'];

/** `changed` names what the user has changed at this stop. */
export async function giveRemedy(
  site: Site,
  failure: Failure,
  { action, value }: RecoverRequest,
  changed: ReadonlySet<string>,
  around: Surroundings,
): Promise<void> {
  if (action === 'retry') {
    failure.remedy = { action, changed };
    return;
  }
  const { needs } = offerFor(failure);
  if (value === undefined) {
    if (needs) throw new Error(`The program cannot go on without a value. Give ${needs}.`);
    failure.remedy = { action };
    return;
  }
  refuseMarkers(value);
  const isAssignment = failure.kind === 'statement' && failure.statement.kind === 'assign';
  if (!needs && !isAssignment) throw new Error(`This ${failure.kind} gives no value, so skip it without one.`);
  if (failure.kind === 'call') failure.remedy = { action, answer: await answerTo(failure, value) };
  else failure.remedy = { action, instead: await standIn(site, failure.statement, value, around) };
}

async function answerTo(call: FailedCall, text: string): ReturnType<typeof checkedAnswer> {
  return checkedAnswer(await call.format(), call.record.kind === 'template', text);
}

/** What the statement would have done with this value. */
async function standIn(site: Site, statement: tree.Statement, text: string, around: Surroundings): Promise<Instead> {
  const checked = async (name: string, contract: Contract | undefined): Promise<Value> => {
    const value = hold(await typedValue(site, name, text, around));
    // The interpreter's own message would advise backticks.
    if (typeof value === 'string' && contract?.exact?.every((type) => !['str', 'Any'].includes(type)))
      throw new Error(`${name} must be ${contract.written}, but got str`);
    return contract ? validate(site, contract, value, name) : value;
  };
  switch (statement.kind) {
    case 'init': {
      const { name, type } = statement.target;
      const contract = type && (await contractFor(site, type));
      const value = await checked(name, contract ?? TEXT);
      return () => store(site, name, value, contract);
    }
    case 'assign': {
      const binding = ownerOf(site, statement.name);
      const value = await checked(statement.name, binding.contract);
      return () => rebind(site, statement.name, binding, value);
    }
    case 'return': {
      const value = await checked('the result', await resultContract(site));
      return () => ({ value });
    }
    default:
      return fillingGaps(site, statement, text);
  }
}

async function resultContract({ lane, scope }: Site): Promise<Contract | undefined> {
  const { procedure } = scope.activation;
  if (!procedure) return undefined;
  const { node, scope: home } = procedure;
  return node.returns ? contractFor({ lane, scope: home, at: node }, node.returns) : TEXT;
}

/** For a prompt that failed before it became a call. */
async function fillingGaps(site: Site, statement: tree.Statement, text: string): Promise<Instead> {
  const gaps: Gap[] = [];
  for (const target of targetsOf(statement)) gaps.push(await gapOf(site, target));
  const isTemplate = statement.kind !== 'invoke';
  const format = await (isTemplate ? templateFormat(site, gaps, '') : valueFormat(site, (gaps[0] as Gap)[1]));
  const { values } = await checkedAnswer(format, isTemplate, text);
  return async () => {
    for (const [at, [name, contract]] of gaps.entries())
      await store(site, name, values[at] ?? null, contract === TEXT ? undefined : contract);
  };
}
