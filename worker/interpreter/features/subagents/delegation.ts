/** The children that a model starts within one call. */
import type { Workflow } from '../../../../grammar/tree';
import { asKediError, KediError } from '../../../errors';
import type { JsonObject } from '../../../models/agent/tool';
import type { Json, JsonSchema } from '../../../models/request';
import type { Steering } from '../../../models/steering';
import type { Profile, Site } from '../../state';
import type { CallEnvironment } from '../agents/agent';
import { Child, childOfLane, type Lineage } from '../agents/child';
import { resultOfSchema, type ResultType } from './envelope';
import { admit, childSite, declaredOutput, launch, lineageBelow, type SubagentContext } from './starting';
import { MAX_RUNNING } from './task-registry';

const MAX_TURNS = 8;
const WAITING_FOR_PLACE = 'Waiting for a subagent to finish';
/** No model can put these right, so they fail the parent's call as they are. */
const FATAL = ['RunBudgetExceeded', 'ReplayMissError', 'NotImplementedError', 'ModuleNotInstalledError'];

export interface Delegated {
  /** As the model knows it. It counts within the call, so that it is the same in every run. */
  id: string;
  child: Child;
  profile: Profile;
  text: string;
  wanted: ResultType | undefined;
  turn: number;
  isSettled: boolean;
  /** The last run that continued this one. */
  next?: Delegated;
}

type Outcome = { result: JsonObject } | { error: string };

export class Delegation {
  private readonly workflow: Workflow;
  private readonly runs = new Map<string, Delegated>();
  /** By task text. */
  private readonly failures = new Map<string, KediError>();
  private readonly lineage: Lineage;
  private readonly ids: { used: number };
  /** The latest child to run in the place of its parent, which is a child itself. */
  private borrower: Child | undefined;

  /** `site` is the parent's `<model>` frame. */
  constructor(
    private readonly context: SubagentContext,
    private readonly site: Site,
    environment: CallEnvironment,
    private readonly runId: string,
    private readonly steering: Steering,
  ) {
    const { lane } = site;
    this.workflow = environment.configuration.workflow ?? { mode: 'delegate' };
    this.lineage = lineageBelow(
      lane,
      environment,
      { used: 0 },
      { parentRunId: runId, isInWorkflow: this.workflow.mode === 'dynamic' },
    );
    const isInConversation = environment.configuration.history.enabled && !environment.child;
    this.ids = isInConversation ? context.registry.conversationIds : { used: 0 };
  }

  /** Whether the model has this one of the tools that may come with `delegate_task`. */
  offers(control: string): boolean {
    const { mode, tools } = this.workflow;
    return mode === 'delegate' && (tools?.includes(control) ?? true);
  }

  async delegate(profile: Profile, text: string, schema: JsonSchema | null, background: boolean): Promise<JsonObject> {
    const run = await this.begin(profile, text, schema, background);
    return background ? this.status(run.id) : told(await this.finish(run));
  }

  async begin(profile: Profile, text: string, schema: JsonSchema | null, background = false): Promise<Delegated> {
    const wanted = schema
      ? await resultOfSchema(schema).catch((error: unknown) => refuse(`final_schema: ${asKediError(error).message}`))
      : undefined;
    return this.start({ profile, text, wanted, turn: 1 }, background);
  }

  async finish(run: Delegated): Promise<Outcome> {
    const { child } = run;
    if (child.isLive) await this.site.lane.wait(`Waiting for the subagent ${child.name}`, child.ended);
    return this.outcomeOf(run);
  }

  async continue(id: string, text: string): Promise<JsonObject> {
    const earlier = this.find(id);
    const { profile, wanted, turn, child, next } = earlier;
    if (child.status !== 'completed') refuse(`only a completed run can be continued, and ${id} is ${child.status}`);
    if (next?.child.status === 'completed')
      refuse(`only the latest run can be continued, and ${next.id} followed ${id}`);
    if (turn >= MAX_TURNS) refuse(`a subagent's conversation may have only ${MAX_TURNS} turns`);
    return told(await this.finish(await this.start({ profile, text, wanted, turn: turn + 1 }, false, earlier)));
  }

  /** Also ends, with the handle, when the time is up or a message has come for the parent. */
  async wait(id: string, seconds: number | null): Promise<JsonObject> {
    const run = this.find(id);
    const { steering, site } = this;
    let wake!: () => void;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    const endTimer = seconds === null ? undefined : this.context.calls.clock.after(seconds * 1000, wake);
    steering.listeners.add(wake);
    if (steering.hasMessages) wake();
    await site.lane.wait(`Waiting for the subagent ${run.child.name}`, Promise.race([run.child.ended, woken]));
    steering.listeners.delete(wake);
    endTimer?.();
    if (!run.child.isLive) return told(await this.outcomeOf(run));
    return { ...this.status(id), ...(steering.hasMessages && { input_available: true }) };
  }

  /** Undefined for a run that this call has not started. */
  subagentOf(id: string): string | undefined {
    return this.runs.get(id)?.child.name;
  }

  status(id: string): JsonObject {
    const { name, status } = this.find(id).child;
    return { run_id: id, subagent: name, status };
  }

  cancel(id: string): JsonObject {
    const run = this.find(id);
    run.child.cancel();
    run.isSettled = true;
    return this.status(id);
  }

  send(id: string, message: string, interrupt: boolean): JsonObject {
    if (!this.find(id).child.send(message, interrupt))
      return { target_id: id, status: 'rejected', reason: 'task_finished' };
    return { target_id: id, status: interrupt ? 'interrupt_requested' : 'queued', reason: null };
  }

  /** An answer counts only if no child's work is missing from it. */
  requireSettled(): void {
    for (const failure of this.failures.values()) throw failure;
    for (const { id, isSettled } of this.runs.values()) {
      if (!isSettled) throw new KediError('SubagentError', `the model never waited for the background subagent ${id}`);
    }
  }

  /** A workflow that has ended well has dealt with them. */
  forgetFailures(): void {
    this.failures.clear();
  }

  close(): void {
    for (const { child } of this.runs.values()) child.cancel();
  }

  private async start(
    asked: Pick<Delegated, 'profile' | 'text' | 'wanted' | 'turn'>,
    background: boolean,
    earlier?: Delegated,
  ): Promise<Delegated> {
    const { context, site, lineage } = this;
    const { name } = asked.profile.node;
    const frame = await childSite(context, site, asked.profile, lineage);
    const wanted = asked.wanted ?? (await declaredOutput(frame));
    const hasOwnPlace = await this.takePlace(background);

    const id = `${name}-${++this.ids.used}`;
    const tell = (message: string): void => this.steering.send(`A message from the subagent ${id}:\n${message}`);
    const child = new Child(
      `${this.runId}/${id}`,
      name,
      this.offers('send_subagent_input') ? { ...lineage, tell } : lineage,
    );
    if (earlier) child.continueFrom(earlier.child);
    if (hasOwnPlace) void child.ended.then(() => context.registry.places.give());
    else this.borrower = child;
    const run = { ...asked, id, child, isSettled: false };
    this.runs.set(id, run);
    if (earlier) earlier.next = run;
    launch(context, child, frame, { text: asked.text, wanted, isDelegated: true });
    return run;
  }

  /**
   * Admits one start. A child that only waits for its own children lends its place to one of them, and then this gives
   * false. A workflow waits for a place, so that its result does not depend on which child ends first.
   */
  private async takePlace(background: boolean): Promise<boolean> {
    const {
      borrower,
      site: { lane },
    } = this;
    const { places } = this.context.registry;
    const canLend = !background && childOfLane.get(lane) !== undefined;
    if (canLend && borrower?.isLive && !places.hasRoom) await lane.wait(WAITING_FOR_PLACE, borrower.ended);
    const needsPlace = !canLend || borrower?.isLive === true;
    if (needsPlace && !places.hasRoom && this.workflow.mode !== 'dynamic')
      refuse(`${MAX_RUNNING} subagents are running already; wait for one of them`);
    admit(this.lineage);
    const place = needsPlace ? places.take() : undefined;
    if (place) await lane.wait(WAITING_FOR_PLACE, place);
    return needsPlace;
  }

  private async outcomeOf(run: Delegated): Promise<Outcome> {
    const { id, child, text } = run;
    run.isSettled = true;
    if (child.status === 'cancelled') return { result: this.status(id) };
    try {
      const { summary, json } = await child.result;
      this.failures.delete(text);
      const { parseExactly } = await import('../../../models/exact-json');
      const final_result = parseExactly(json) as Json;
      return { result: { run_id: id, subagent: child.name, task_summary: summary, final_result } };
    } catch (thrown) {
      const cause = asKediError(thrown);
      if (cause.exitCode !== undefined || FATAL.includes(cause.type)) {
        this.close();
        throw cause;
      }
      const message = `the subagent ${id} ended as ${child.status}, with ${cause.type}: ${cause.message}`;
      this.failures.set(text, Object.assign(new KediError('SubagentError', message), { cause }));
      return { error: message };
    }
  }

  private find(id: string): Delegated {
    return this.runs.get(id) ?? refuse(`this call has started no run ${id}`);
  }
}

function told(outcome: Outcome): JsonObject {
  return 'error' in outcome ? refuse(outcome.error) : outcome.result;
}

/** The model is told, and goes on. */
function refuse(message: string): never {
  throw new KediError('ValueError', message);
}
