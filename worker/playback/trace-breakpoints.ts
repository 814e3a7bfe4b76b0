/** Breakpoints over a whole run: with its errors and model calls, hits that count from its start, and logpoints. */
import { limits } from '../../base/limits';
import type { Breakpoints } from '../inspector/breakpoints/breakpoints';
import { type HitHost, isDue } from '../inspector/breakpoints/hits';
import { Logpoints } from '../inspector/breakpoints/logpoints';
import { ConditionShortcut } from '../inspector/breakpoints/shortcut';
import { exceptionCause } from '../inspector/exceptions';
import { type Candidate, PastBreakpoints, type PastStop } from '../inspector/history/past-breakpoints';
import { dataOf } from '../inspector/provenance/marks';
import type { ModelScopes } from '../inspector/snapshots/model-scopes';
import type { Site } from '../interpreter/state';
import type { Json } from '../models/request';
import type { Breakpoint } from '../protocol/breakpoints';
import type { CallRecord } from '../protocol/calls';
import { TOOL_FILTERS, toolFilters, toolScopes } from '../inspector/tool-stops';
import type { CallEvent, EventId, HistoryEvent, MarkEvent } from '../protocol/history/events';
import type { Filter } from '../protocol/messages';
import type { OpenedTrace } from './opened-trace';

const ALWAYS: Breakpoint[] = [{ id: 0 }];
const CALL_FILTERS: Filter[] = ['model_input', 'model_result', 'model_rejected', ...TOOL_FILTERS];

export class TraceBreakpoints extends PastBreakpoints {
  /** By the id of each breakpoint that has been followed through the run: the events at which its hit count is due. */
  private readonly due = new Map<number, Set<EventId>>();

  constructor(
    private readonly trace: OpenedTrace,
    breakpoints: Breakpoints,
    private readonly host: HitHost,
  ) {
    super(trace.history, breakpoints, host, (event) => trace.siteAt(event, true));
  }

  errorAt(event: HistoryEvent): PastStop | undefined {
    const error = this.trace.errors.get(event.id);
    return error && { event, cause: exceptionCause(error, error.traceback, this.host.secrets) };
  }

  /** Only an error could end a Continue, and those are found without reading the events between. */
  get stopsOnlyAtErrors(): boolean {
    const { all, filters } = this.breakpoints;
    return all.every(({ logMessage }) => logMessage) && !filters.some((filter) => CALL_FILTERS.includes(filter));
  }

  errorBeyond({ id }: HistoryEvent, isBackward: boolean): PastStop | undefined {
    if (!this.breakpoints.filters.includes('exceptions')) return undefined;
    const moments = [...this.trace.errors.keys()].filter((moment) => (isBackward ? moment < id : moment > id));
    for (const moment of moments.sort((a, b) => Math.abs(a - id) - Math.abs(b - id))) {
      const event = this.history.event(moment);
      if (event) return this.errorAt(event);
    }
    return undefined;
  }

  /** Counts the hits of each new breakpoint that needs it, and prints each new logpoint for the whole run. */
  async followNew(): Promise<void> {
    const { all } = this.breakpoints;
    const fresh = all.filter(({ id, hitCondition, logMessage }) => (hitCondition ?? logMessage) && !this.due.has(id));
    for (const id of this.due.keys()) if (!all.some((each) => each.id === id)) this.due.delete(id);
    if (fresh.length === 0) return;
    const hits = new Map(fresh.map(({ id }) => [id, 0]));
    for (const id of hits.keys()) this.due.set(id, new Set());
    const lines: string[] = [];
    let unprinted = 0;
    const { secrets } = this.host;
    const logpoints = new Logpoints(secrets, new ConditionShortcut(secrets), (text) => lines.push(text));
    for (const event of this.history.walk(this.history.first, 1)) {
      const candidate = this.candidateAt(event);
      if (!candidate) continue;
      let built: Site | undefined;
      const site = (): Site => (built ??= this.siteAt(event));
      for (const { id, condition, hitCondition, logMessage } of candidate.breakpoints) {
        const before = hits.get(id);
        if (before === undefined) continue;
        const verdict = !condition || (await this.checker.judgePast(condition, site(), candidate.scopes));
        if (verdict === false) continue;
        hits.set(id, before + Number(verdict === true));
        if (verdict === true && hitCondition && !isDue(hitCondition, before + 1)) continue;
        if (!logMessage) this.due.get(id)?.add(event.id);
        else if (lines.length >= limits.traceLogLines) unprinted++;
        else if (verdict === true) await logpoints.log(logMessage, site(), () => ({}));
        else lines.push(`The condition on line ${event.line} cannot be evaluated: ${verdict}.`);
      }
    }
    if (unprinted > 0) lines.push(`${unprinted} more lines were not printed; give the logpoint a condition.`);
    if (lines.length > 0) this.host.say(lines.join('\n'));
  }

  protected override isDue({ id, hitCondition }: Breakpoint, event: HistoryEvent): boolean {
    return !hitCondition || this.due.get(id)?.has(event.id) !== false;
  }

  protected override candidateAt(event: HistoryEvent): Candidate | undefined {
    if (event.kind === 'call') return this.atCall(event);
    if (event.kind !== 'mark') return super.candidateAt(event);
    const error = this.breakpoints.filters.includes('exceptions') ? this.errorAt(event) : undefined;
    return error ? { ...error, breakpoints: ALWAYS } : (this.atTool(event) ?? this.atRejection(event));
  }

  private atRejection(event: MarkEvent): Candidate | undefined {
    const boundary = 'model_rejected';
    const data = this.breakpoints.filters.includes(boundary) ? dataOf(event, boundary) : undefined;
    const call = data && this.trace.calls.get(data.call);
    if (!call) return undefined;
    const { answer, errors } = call.attempts[data.position] ?? {};
    return {
      event,
      breakpoints: this.breakpoints.conditionsOf(boundary) ?? ALWAYS,
      cause: { reason: 'breakpoint', boundary, call: call.id },
      scopes: { model_rejected: { answer, errors }, ...scopesOf(call, 'model_input') },
    };
  }

  private atTool(event: MarkEvent): Candidate | undefined {
    const { filters } = this.breakpoints;
    const data = TOOL_FILTERS.some((filter) => filters.includes(filter)) ? dataOf(event, 'tool_call') : undefined;
    const call = data && this.trace.calls.get(data.call);
    const tool = data && call?.tools[data.position];
    const due = tool ? toolFilters(tool, filters) : [];
    const [boundary] = due;
    if (!call || !tool || !boundary) return undefined;
    return {
      event,
      breakpoints: due.flatMap((filter) => this.breakpoints.conditionsOf(filter) ?? ALWAYS),
      cause: { reason: 'breakpoint', boundary },
      scopes: { ...toolScopes(tool), ...scopesOf(call, 'model_input') },
    };
  }

  private atCall(event: CallEvent): Candidate | undefined {
    const boundary = event.phase === 'made' ? 'model_input' : 'model_result';
    const call = this.breakpoints.filters.includes(boundary) ? this.trace.calls.get(event.call) : undefined;
    if (!call || (boundary === 'model_result' && call.state !== 'done')) return undefined;
    return {
      event,
      breakpoints: this.breakpoints.conditionsOf(boundary) ?? ALWAYS,
      cause: { reason: 'breakpoint', boundary, call: call.id },
      scopes: scopesOf(call, boundary),
    };
  }
}

/** The filters whose moments a trace holds. */
export const TRACE_FILTERS: Filter[] = ['exceptions', ...CALL_FILTERS];

function scopesOf({ prompt, model, system, answer = '', kind }: CallRecord, boundary: Filter): ModelScopes {
  const model_input = { rendered_input: prompt ?? null, model, system: system ?? null };
  if (boundary === 'model_input') return { model_input };
  let result: Json = answer;
  try {
    if (kind !== 'raw') result = JSON.parse(answer) as Json;
  } catch {
    // An answer that is no JSON shows as its text.
  }
  return { model_input, model_result: { result } };
}
