/** What an outside agent reports during its turn, gathered into a reply and into records of tool calls. */
import type { ContentBlock, SessionUpdate, ToolCallContent, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ToolCallRecord } from '../../protocol/calls';
import type { AgentHost } from '../agent/agent';
import { joinedReasoning, plainAnswer, type Reply } from '../request';

const DENIAL = 'Kedi approves no tool of an outside agent';

export class Transcript {
  private text = '';
  /** Thoughts and plans, in order. */
  private readonly thoughts = [''];
  private cost?: number;
  /** `reported` holds the latest of each field, since an update has only those that changed. */
  private readonly calls = new Map<string, { record: ToolCallRecord; reported: ToolCallUpdate }>();
  private hasEnded = false;

  constructor(
    private readonly model: string,
    private readonly host: Pick<AgentHost, 'now' | 'note' | 'toolChanged'>,
  ) {}

  add(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.content.type === 'text') this.text += update.content.text;
        return;
      case 'agent_thought_chunk':
        this.thoughts.push(`${this.thoughts.pop()}${blockText(update.content)}`);
        return;
      case 'plan':
        this.thoughts.push(
          ['Plan:', ...update.entries.map(({ content, status }) => `- ${content} (${status})`)].join('\n'),
          '',
        );
        return;
      case 'usage_update':
        if (update.cost?.currency === 'USD' && update.cost.amount >= 0) this.cost = update.cost.amount;
        return;
      case 'tool_call':
      case 'tool_call_update':
        return this.update(update);
      default:
      // The rest is for an editor's own controls.
    }
  }

  denied(toolCall: ToolCallUpdate): void {
    this.update(toolCall, { decision: 'denied', reason: DENIAL });
    this.host.note(`${DENIAL}, so a request of ${this.model} was denied. Allow it in that agent's own settings.`);
  }

  /** What comes later is dropped. The text of a turn that was not completed is no answer, so it joins the thoughts. */
  end(isComplete: boolean): Reply {
    this.hasEnded = true;
    const { model, text, cost } = this;
    const records = [...this.calls.values()].map(({ record }) => record);
    for (const record of records.filter(({ durationMs }) => durationMs === undefined)) {
      if (record.approval) record.error = 'Permission was denied.';
      else if (!isComplete) record.error = "The agent's turn ended first.";
      this.host.toolChanged(Object.assign(record, { durationMs: this.host.now() - record.startedMs }));
    }
    const unfinished = !isComplete && text ? `Its unfinished answer: ${text}` : undefined;
    return {
      model,
      text,
      reasoning: joinedReasoning([...this.thoughts, unfinished]),
      toolRequests: [],
      messages: plainAnswer(text),
      agentTools: records.map(({ startedMs, durationMs, ...tool }) => tool),
      cost,
    };
  }

  private update(update: ToolCallUpdate, approval?: ToolCallRecord['approval']): void {
    if (this.hasEnded) return;
    const id = update.toolCallId;
    const now = this.host.now();
    const known = this.calls.get(id);
    const record: ToolCallRecord = known?.record ?? { id, name: id, arguments: {}, startedMs: now };
    const changes = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const reported: ToolCallUpdate = { toolCallId: id, ...known?.reported, ...Object.fromEntries(changes) };
    this.calls.set(id, { record, reported });

    const { name, title, rawInput, locations, status } = reported;
    record.name = name ?? title ?? id;
    record.arguments = rawInput ?? (locations?.length ? { paths: locations.map(({ path }) => path) } : {});
    if (approval) record.approval = approval;
    if (status === 'completed' || status === 'failed') record.durationMs ??= now - record.startedMs;
    if (status === 'failed') record.error = outputOf(reported) ?? 'It failed.';
    else record.result = outputOf(reported);
    // Output that streams in would send the whole call again for each piece.
    if (!known || approval || update.rawInput || record.durationMs !== undefined) this.host.toolChanged(record);
  }
}

function outputOf({ content, rawOutput }: ToolCallUpdate): string | undefined {
  const text = content?.flatMap(contentText).join('\n');
  return text || (typeof rawOutput === 'string' ? rawOutput : JSON.stringify(rawOutput));
}

function contentText(content: ToolCallContent): string[] {
  if (content.type === 'content') return [blockText(content.content)];
  if (content.type !== 'diff') return [];
  const { path, oldText, newText } = content;
  return [JSON.stringify({ path, oldText, newText })];
}

function blockText(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return block.uri;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : `[${block.type}]`;
}
