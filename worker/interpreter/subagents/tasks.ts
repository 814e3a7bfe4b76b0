/** The statements of tasks: `> task`, `> await`, `> task_group:`, `> send:` and `> interrupt:`. */
import type * as tree from '../../../grammar/tree';
import { KediError } from '../../errors';
import { andFinally } from '../../eventually';
import { INSPECTOR_THREAD } from '../../python/bridge';
import { PyObject, type Value } from '../../python/values';
import { subagentNamed } from '../agents/contributions';
import { circumstancesAt } from '../agents/supervision';
import type { Gap } from '../calls/answer-formats';
import { draft, renderDraft } from '../calls/drafts';
import { annotationText, validatorOf } from '../contracts';
import { endInvocation } from '../lifetimes';
import { Activation, Scope, type Site } from '../scope';
import { asBody } from '../sharing/access';
import { type Forecast, forecastOf, union } from '../sharing/uses';
import { executeBlock } from '../statements';
import { declare, lookUp, refuseReserved, store } from '../variables';
import { Child } from './child';
import { type Wanted, wantedType } from './envelope';
import type { Task } from './roster';
import { admit, childSite, declaredOutput, launch, lineageBelow } from './starting';

export async function executeTask(site: Site, { handle, profile: name, prompt }: tree.Task): Promise<void> {
  const { lane, scope } = site;
  const { run } = lane;
  refuseReserved(handle);
  const { taskStarts } = scope.configuration;
  const profile = subagentNamed(scope.configuration, name);
  if (!profile || !taskStarts) {
    throw new KediError('ValueError', `'${name}' is not a subagent here; use a profile that has "> subagent: ${name}"`);
  }
  const { text, gaps } = await textOf(site, prompt);
  const lineage = lineageBelow(lane, circumstancesAt(site), taskStarts, {
    parentRunId: lane.child?.runId ?? null,
    tell: (message) => run.host.writeNote(`The subagent ${name} says: ${message}\n`),
  });
  const frame = await childSite(site, profile, lineage);
  if (gaps.length > 0 && frame.scope.configuration.output)
    throw new KediError('ValueError', `this task has captures, but ${name} has an > output: type; keep one of the two`);
  const wanted = gaps.length > 0 ? await wantedCaptures(site, gaps) : await declaredOutput(frame);
  admit(lineage);

  const child = new Child(run.roster.nextTaskId(name), name, lineage);
  const record = await lane.python('makeRecord', 'Task', [...identityOf(child), ['status', 'running']]);
  const place = run.roster.places.take();
  if (place) await lane.wait('Waiting for a subagent to finish', place);
  // The lane that started it may be busy by then, or gone.
  const marked = child.ended.then(() => {
    run.roster.places.give();
    return run.python.ask(INSPECTOR_THREAD, 'setTaskStatus', record, child.status);
  });
  run.roster.tasks.set(child.runId, { child, site, handle, marked, isAwaited: false });
  launch(child, frame, { text, wanted, isDelegated: false });
  declare(scope, handle, record);
}

export async function executeAwait(site: Site, { handle, result: name }: tree.Await): Promise<void> {
  const { lane } = site;
  const task = await taskNamed(site, handle);
  const { child, marked } = task;
  task.isAwaited = true;
  await (child.isLive ? lane.wait(`Waiting for the task ${handle}`, marked) : marked);
  const { output, summary } = await child.result;
  if (!name) return;
  task.result ??= lane.python('makeRecord', 'TaskResult', [
    ['output', output],
    ['task_summary', summary],
    ...identityOf(child),
  ]);
  await store(site, name, await task.result);
}

export async function executeSend(site: Site, { handle, prompt, interrupt }: tree.Send): Promise<void> {
  const { child } = await taskNamed(site, handle);
  if (child.send((await textOf(site, prompt)).text, interrupt)) return;
  throw new KediError('SubagentError', `the task ${handle} has finished, and takes no more messages`);
}

/** Each arm waits, and then runs its block, on a lane and in a scope of its own. */
export async function executeTaskGroup(site: Site, { arms }: tree.TaskGroup): Promise<void> {
  const { lane, scope } = site;
  const tasks: Task[] = [];
  for (const arm of arms) tasks.push(await taskNamed(site, arm.await.handle));
  for (const task of tasks) task.isAwaited = true;
  const stopper = new AbortController();
  const signal = AbortSignal.any([stopper.signal, ...(lane.signal ? [lane.signal] : [])]);
  const failures: unknown[] = [];
  const forecasts: Forecast[] = [];
  for (const arm of arms) forecasts.push(await forecastOf(site, [arm.await, ...(arm.process ?? [])]));
  const shared = union(forecasts.map(({ all }) => all));
  const runs = arms.map(({ await: waiting, process = [] }, at) =>
    lane.run.lanes
      .apart(`process ${waiting.handle}`, site, signal, async (arm) => {
        Object.assign(arm, { child: lane.child, transactions: lane.transactions, hookDepth: lane.hookDepth });
        arm.workFor(lane);
        const frame = new Activation('<process>', scope.activation.module, scope.activation, site);
        const own = new Scope(scope, frame, scope.configuration);
        return asBody({ ...site, lane: arm, scope: own }, forecasts[at] as Forecast, shared, () =>
          andFinally(own, () => executeBlock(arm, own, [waiting, ...process]), endInvocation),
        );
      })
      .catch((error: unknown) => {
        failures.push(error);
        stopper.abort(new KediError('CancelledError', 'another task of the group failed'));
        for (const { child } of tasks) child.cancel();
      }),
  );
  await lane.wait('Waiting for the task group', Promise.all(runs));
  if (failures.length > 0) throw failures[0];
}

function identityOf({ runId, name }: Child): [string, Value][] {
  return [
    ['run_id', runId],
    ['subagent', name],
  ];
}

async function taskNamed(site: Site, handle: string): Promise<Task> {
  const value = await lookUp(site, handle);
  const id = value instanceof PyObject ? await site.lane.python('taskIdOf', value) : null;
  const task = id === null ? undefined : site.lane.run.roster.tasks.get(id);
  if (!task) throw new KediError('TypeError', `'${handle}' is not a task; start one with > task [${handle}]: profile:`);
  return task;
}

/** Here a capture keeps its annotation. */
async function textOf(site: Site, { text }: tree.Prompt): Promise<{ text: string; gaps: Gap[] }> {
  const drafted = await draft(site, text);
  for (const [at, segment] of text.segments.entries()) {
    if (segment.kind === 'target' && segment.type)
      drafted.parts[at] = `[${segment.name}: ${annotationText(segment.type)}]`;
  }
  return { text: (await renderDraft(site, drafted, '')).prompt, gaps: drafted.gaps };
}

async function wantedCaptures(site: Site, gaps: Gap[]): Promise<Wanted> {
  const { lane } = site;
  const fields: [string, Value, []][] = [];
  for (const [name, contract] of gaps) fields.push([name, await validatorOf(site, contract), []]);
  return wantedType(lane, await lane.python('recordContract', await lane.python('defineRecord', 'TaskOutput', fields)));
}
