/** The statements that ask a model: `>>`, `<<` and claims. */
import type * as tree from '../../../../grammar/tree';
import { surroundingsOf } from '../../../models/prompting';
import { drop } from '../../../python';
import { TEXT } from '../../core/validation';
import { declare } from '../../core/variables';
import { Capture, type Contract, type Site } from '../../state';
import { type Gap, templateFormat, TEXT_FORMAT, valueFormat } from './answer-formats';
import { draft, type Draft, gapOf } from './drafts';
import { startCall } from './jobs';
import type { CallContext, Question } from './perform';

const BOOLEAN: Contract = { written: 'bool', exact: ['bool'] };

export async function executePrompt(calls: CallContext, site: Site, { text }: tree.Prompt): Promise<void> {
  const drafted = await draft(site, text);
  const { gaps } = drafted;
  const captures = gaps.map(([name]) => name);
  const { words } = calls.request;
  const question: Question =
    gaps.length === 0
      ? { kind: 'raw', draft: drafted, captures, format: () => TEXT_FORMAT }
      : {
          kind: 'template',
          ...surrounded(drafted, words.template, captures),
          captures,
          firstRules: words.templateRules,
          format: (job) => templateFormat(job, gaps, words.schemaDescription),
        };
  await ask(calls, site, question, gaps);
}

export async function executeInvoke(calls: CallContext, site: Site, { target, text }: tree.Invoke): Promise<void> {
  const gap = await gapOf(site, target);
  const drafted = await draft(site, text);
  await ask(
    calls,
    site,
    { kind: 'raw', draft: drafted, captures: [target.name], format: (job) => valueFormat(job, gap[1]) },
    [gap],
  );
}

export async function judgeClaim(calls: CallContext, site: Site, claim: tree.Text): Promise<boolean> {
  const drafted = await draft(site, claim);
  const { words } = calls.request;
  const format: Question['format'] = (job) => valueFormat(job, BOOLEAN);
  const question: Question = {
    kind: 'claim',
    ...surrounded(drafted, words.claim),
    captures: [],
    lastRules: words.claimRules,
    format,
  };
  return (await startCall(calls, site, question, false).values)[0] === true;
}

function surrounded(drafted: Draft, pattern: string, gaps?: string[]): Pick<Question, 'label' | 'draft'> {
  const [label, ending] = surroundingsOf(pattern, gaps);
  return { label, draft: { ...drafted, parts: [...drafted.parts, ending] } };
}

/** Binds each gap to a promise. In sequential mode the call ends, or fails, before anything is bound. */
async function ask(calls: CallContext, site: Site, question: Question, gaps: Gap[]): Promise<void> {
  const isQueued = site.lane.startsJobs;
  const { record, values } = startCall(calls, site, question, isQueued);
  if (!isQueued) await values;
  const previous = gaps.map(([name]) => site.scope.variables.get(name)?.peek);
  const captures = gaps.map(([name, contract], at) => {
    const capture = new Capture(
      name,
      record,
      values.then((all) => all[at] ?? null),
    );
    declare(site.scope, name, capture, contract === TEXT ? undefined : contract);
    drop(capture);
    return capture.filled;
  });
  if (!isQueued) await Promise.all(captures);
  for (const [at, [name]] of gaps.entries()) {
    const hold = site.lane.listener?.stored(site, name, previous[at]);
    if (hold) await hold;
  }
}
