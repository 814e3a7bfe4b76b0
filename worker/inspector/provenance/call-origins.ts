/** Logs each model call with what went into it: its prompt's substitutions, its instructions and its tools' results. */
import type { Activation, Place, Site } from '../../interpreter/state';
import { budgets } from '../../protocol/budgets';
import type { CallRecord, ToolCallRecord } from '../../protocol/calls';
import type { EventId } from '../../protocol/history/events';
import { redactedAnswer } from '../../protocol/shown-text';
import type { HistoryLog } from '../history/log';
import type { Marks } from './marks';

/** Instructions that a loop keeps changing must not pile up. */
const KEPT_INSTRUCTIONS = 256;

export interface OpenCall {
  readonly place: Place;
  readonly made: EventId;
  /** What procedures and subagents have given the tool that is running. */
  results: EventId[];
  readonly tools: EventId[];
  /** How many of its tools, and of its attempts, have had the mark for their filter. */
  readonly marked: { tool_call: number; model_rejected: number };
}

export type LinkedCall = Pick<CallRecord, 'ended' | 'captures' | 'prompt' | 'answer' | 'error'> & {
  tools: Pick<ToolCallRecord, 'name' | 'result' | 'error' | 'artifacts'>[];
};

export class CallOrigins {
  /** As much as a link shows, of the calls whose events are still kept. */
  readonly records = new Map<number, LinkedCall>();
  private readonly open = new Map<number, OpenCall>();
  /** One of these opens again if the user retries it, or gives it an answer. */
  private readonly failed = new WeakMap<CallRecord, OpenCall>();
  private readonly byFrame = new WeakMap<Activation, OpenCall>();
  /** By their text. */
  private readonly instructions = new Map<string, EventId>();
  /** The latest call of each conversation, by its owner. */
  private readonly turns = new WeakMap<object, EventId>();
  /** By artifact, while it is active: the result that was stored as it. */
  private readonly stored = new Map<number, EventId>();

  constructor(private readonly log: HistoryLog) {}

  instructed(site: Site, text: string, from: number[]): void {
    const { instructions } = this;
    const data: Marks['instructions'] = { text: this.log.secrets.maskUpTo(text, budgets.stringChars) };
    instructions.delete(text);
    instructions.set(text, this.log.mark(site, 'instructions', data, from));
    for (const oldest of instructions.keys()) {
      if (instructions.size <= KEPT_INSTRUCTIONS) break;
      instructions.delete(oldest);
    }
  }

  /** `read` is what the statement has read. */
  made(place: Place, record: CallRecord, read: number[]): EventId {
    const { configuration, activation } = place.scope;
    const from = [...read];
    if (record.kind !== 'subagent') {
      const instructed = this.instructions.get(configuration.instructions ?? '');
      if (instructed !== undefined) from.push(instructed);
    }
    const owner =
      record.kind !== 'subagent' && configuration.history.enabled && (activation.entry?.conversationOwner ?? this);
    const before = owner ? this.turns.get(owner) : undefined;
    // Another model, or a history processor, may keep it from this call.
    if (before !== undefined) from.push(~before);
    const made = (record.moment = this.log.call(place, record.id, 'made', from));
    if (owner) this.turns.set(owner, made);
    this.records.set(record.id, record);
    this.open.set(record.id, { place, made, results: [], tools: [], marked: { tool_call: 0, model_rejected: 0 } });
    return made;
  }

  /** `frame` is the one from which its tools are called. */
  started(frame: Activation, { id }: CallRecord): void {
    const call = this.open.get(id);
    if (call) this.byFrame.set(frame, call);
  }

  callOf({ scope }: Place): OpenCall | undefined {
    return this.byFrame.get(scope.activation);
  }

  changed(record: CallRecord): void {
    const call = this.open.get(record.id) ?? this.reopen(record);
    if (!call) return;
    const { place, made, tools, marked } = call;
    const mark = (name: keyof typeof marked, position: number): void => {
      if (position < marked[name]) return;
      marked[name] = position + 1;
      this.log.mark(place as Site, name, { call: record.id, position } satisfies Marks[typeof name]);
    };
    const { errors, answer } = record.attempts.at(-1) ?? {};
    if (errors && answer !== undefined) mark('model_rejected', record.attempts.length - 1);
    while (marked.tool_call < record.tools.length) mark('tool_call', marked.tool_call);
    while (record.tools[tools.length]?.durationMs !== undefined) {
      const data: Marks['tool'] = { call: record.id, position: tools.length };
      const { artifacts = [] } = record.tools[tools.length] ?? {};
      const read = artifacts.flatMap(({ id, action }) =>
        action === 'read' || action === 'reduced' ? (this.stored.get(id) ?? []) : [],
      );
      const result = this.log.mark(place as Site, 'tool', data, [...call.results.splice(0), ...read]);
      tools.push(result);
      for (const { id, action } of artifacts) {
        if (action === 'stored') this.stored.set(id, result);
        else if (action === 'released' || action === 'expired') this.stored.delete(id);
      }
    }
    if (record.state !== 'done' && record.state !== 'failed') return;
    this.open.delete(record.id);
    if (record.state === 'failed') this.failed.set(record, call);
    record.ended = this.log.call(place, record.id, 'ended', [...tools, made]);
    this.keep(record);
  }

  private reopen(record: CallRecord): OpenCall | undefined {
    const call = record.state === 'failed' ? undefined : this.failed.get(record);
    if (!call) return undefined;
    this.failed.delete(record);
    record.ended = undefined;
    this.records.set(record.id, record);
    this.open.set(record.id, call);
    return call;
  }

  private keep({ id, ended, captures, prompt, answer, error, tools }: CallRecord): void {
    const { records, log } = this;
    // A slice would keep the whole text alive.
    const cut = (text?: string): string | undefined =>
      text && Buffer.from(log.secrets.maskUpTo(text, budgets.stringChars)).toString();
    const results = tools.map(({ name, result, error, artifacts }) => ({
      name,
      result: cut(result && redactedAnswer(result, [])),
      error: cut(error && redactedAnswer(error, [])),
      artifacts,
    }));
    records.set(id, { ended, captures, prompt: cut(prompt), answer: cut(answer), error: cut(error), tools: results });
    for (const [oldest, record] of records) {
      if ((record.ended ?? Infinity) >= log.reader.first) break;
      records.delete(oldest);
    }
  }
}
