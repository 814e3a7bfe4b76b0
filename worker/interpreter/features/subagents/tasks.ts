/** The statements of tasks: `> task`, `> await`, `> task_group:`, `> send:` and `> interrupt:`. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { andFinally } from '../../../eventually';
import { INSPECTOR_THREAD, PyObject, type Value } from '../../../python';
import { annotationText } from '../../core/contracts';
import type { Executor } from '../../core/executor';
import { type FutureUses, futureUsesOf, union } from '../../core/lanes/uses';
import { endInvocation } from '../../core/lifetimes';
import { validatorOf } from '../../core/validation';
import { declare, lookUp, refuseReserved, store } from '../../core/variables';
import { Activation, Scope, type Site } from '../../state';
import { environmentAt } from '../agents/agent';
import { Child, childOfLane } from '../agents/child';
import { subagentNamed } from '../agents/contributions';
import type { Gap } from '../calls/answer-formats';
import { draft, renderDraft } from '../calls/drafts';
import { resultOfType, type ResultType } from './envelope';
import { admit, childSite, declaredOutput, launch, lineageBelow, type SubagentContext } from './starting';
import type { Task, TaskRegistry } from './task-registry';

export async function executeTask(
  context: SubagentContext,
  site: Site,
  { handle, profile: name, prompt }: tree.Task,
): Promise<void> {
  const { lane, scope } = site;
  const { registry } = context;
  refuseReserved(handle);
  const { taskStarts } = scope.configuration;
  const profile = subagentNamed(scope.configuration, name);
  if (!profile || !taskStarts) {
    throw new KediError('ValueError', `'${name}' is not a subagent here; use a profile that has "> subagent: ${name}"`);
  }
  const { text, gaps } = await textOf(site, prompt);
  const lineage = lineageBelow(lane, environmentAt(site), taskStarts, {
    parentRunId: childOfLane.get(lane)?.runId ?? null,
    tell: (message) => context.writeNote(`The subagent ${name} says: ${message}\n`),
  });
  const frame = await childSite(context, site, profile, lineage);
  if (gaps.length > 0 && frame.scope.configuration.output)
    throw new KediError('ValueError', `this task has captures, but ${name} has an > output: type; keep one of the two`);
  const wanted = gaps.length > 0 ? await resultOfCaptures(site, gaps) : await declaredOutput(frame);
  admit(lineage);

  const child = new Child(registry.nextTaskId(name), name, lineage);
  const record = await lane.python('makeRecord', 'Task', [...identityOf(child), ['status', 'running']]);
  const place = registry.places.take();
  if (place) await lane.wait('Waiting for a subagent to finish', place);
  // The lane that started it may be busy by then, or gone.
  const marked = child.ended.then(() => {
    registry.places.give();
    return lane.bridge.ask(INSPECTOR_THREAD, 'setTaskStatus', record, child.status);
  });
  registry.tasks.set(child.runId, { child, site, handle, marked, isAwaited: false });
  launch(context, child, frame, { text, wanted, isDelegated: false });
  declare(scope, handle, record);
}

export async function executeAwait(
  registry: TaskRegistry,
  site: Site,
  { handle, result: name }: tree.Await,
): Promise<void> {
  const { lane } = site;
  const task = await taskNamed(registry, site, handle);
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

export async function executeSend(
  registry: TaskRegistry,
  site: Site,
  { handle, prompt, interrupt }: tree.Send,
): Promise<void> {
  const { child } = await taskNamed(registry, site, handle);
  if (child.send((await textOf(site, prompt)).text, interrupt)) return;
  throw new KediError('SubagentError', `the task ${handle} has finished, and takes no more messages`);
}

/** Each arm waits, and then runs its block, on a lane and in a scope of its own. */
export async function executeTaskGroup(
  registry: TaskRegistry,
  site: Site,
  { arms }: tree.TaskGroup,
  executor: Executor,
): Promise<void> {
  const { lane, scope } = site;
  const tasks: Task[] = [];
  for (const arm of arms) tasks.push(await taskNamed(registry, site, arm.await.handle));
  for (const task of tasks) task.isAwaited = true;
  const stopper = new AbortController();
  const signal = AbortSignal.any([stopper.signal, ...(lane.signal ? [lane.signal] : [])]);
  const failures: unknown[] = [];
  const futures: FutureUses[] = [];
  for (const arm of arms) futures.push(await futureUsesOf(site, [arm.await, ...(arm.process ?? [])]));
  const shared = union(futures.map(({ all }) => all));
  const runs = arms.map(({ await: waiting, process = [] }, at) =>
    executor.lanes
      .runNamed(`process ${waiting.handle}`, site, signal, async (arm) => {
        childOfLane.set(arm, childOfLane.get(lane));
        Object.assign(arm, { transactions: lane.transactions, hookDepth: lane.hookDepth });
        arm.workFor(lane);
        const frame = new Activation('<process>', scope.activation.module, scope.activation, site);
        const own = new Scope(scope, frame, scope.configuration);
        return executor.lanes.sections.run(
          'body',
          { ...site, lane: arm, scope: own },
          futures[at] as FutureUses,
          shared,
          () => andFinally(own, () => executor.block(arm, own, [waiting, ...process]), endInvocation),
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

async function taskNamed(registry: TaskRegistry, site: Site, handle: string): Promise<Task> {
  const value = await lookUp(site, handle);
  const id = value instanceof PyObject ? await site.lane.python('taskIdOf', value) : null;
  const task = id === null ? undefined : registry.tasks.get(id);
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

async function resultOfCaptures(site: Site, gaps: Gap[]): Promise<ResultType> {
  const { lane } = site;
  const fields: [string, Value, []][] = [];
  for (const [name, contract] of gaps) fields.push([name, await validatorOf(site, contract), []]);
  return resultOfType(
    lane,
    await lane.python('recordContract', await lane.python('defineRecord', 'TaskOutput', fields)),
  );
}
