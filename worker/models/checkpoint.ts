/**
 * What a provider makes of a conversation that it compacts. The conversation itself stays whole: a checkpoint rides on
 * the reply that brought it, and stands for the earlier messages only in requests to the model that made it.
 */
import type { JsonSchema, Message } from './request';

/** Both are absent from one that a trace has kept. */
export interface Checkpoint {
  owner?: string;
  /** As the provider wrote it. */
  item?: JsonSchema;
}

export function checkpointOf({ providerOptions }: Message): Checkpoint | undefined {
  return providerOptions?.compaction;
}

export function withCheckpoint(message: Message, checkpoint: Checkpoint): Message {
  return { ...message, providerOptions: { ...message.providerOptions, compaction: { ...checkpoint } } };
}

/** What to show of a reply's checkpoint, if it has one. OpenAI's is encrypted. */
export function summaryIn(messages: Message[]): string | undefined {
  const checkpoint = messages.map(checkpointOf).find(Boolean);
  const summary = checkpoint?.item?.content;
  return checkpoint && (typeof summary === 'string' ? summary : '(the summary cannot be read)');
}
