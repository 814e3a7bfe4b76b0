/** The conversation of a run, or of a Python program's call or session. Its calls take turns, in the order in which their statements ran. */
import { isDeepStrictEqual } from 'node:util';
import { getOrCreate } from '../../../../base/maps';
import { KediError } from '../../../errors';
import type { ArtifactSession } from '../../../models/artifacts/session';
import { checkpointOf } from '../../../models/checkpoint';
import type { CallPlan, Turn } from '../../../models/plan';
import type { Message, Part } from '../../../models/request';
import type { Configuration, Site } from '../../state';

export class Conversation {
  /** A change of model, settings or tools has a past of its own, which is resumed when they come back. */
  readonly pasts = new Map<string, Turn[]>();
  /** Shared by its calls, with or without history. */
  artifacts?: ArtifactSession;
  private last: Promise<unknown> = Promise.resolve();

  /** `start` gets a promise that settles when the earlier calls have, and gives the end of this one. */
  join<Result>(start: (earlier: Promise<unknown>) => Promise<Result>): Promise<Result> {
    const call = start(this.last);
    this.last = Promise.allSettled([this.last, call]).then(() => undefined);
    return call;
  }
}

const owned = new WeakMap<object, Conversation>();

export function conversationAt({ scope }: Site, ofRun: Conversation): Conversation {
  const { entry } = scope.activation;
  return entry ? getOrCreate(owned, entry.conversationOwner, () => new Conversation()) : ofRun;
}

export function historyProcessor(
  site: Site,
  { processor, condition = null }: Configuration['history'],
  adapter: string,
): CallPlan['processHistory'] {
  if (processor === undefined) return undefined;
  let requests = 0;
  return async (history, current, model) => {
    const facts = { adapter_shortname: adapter, model_id: model, request_index: ++requests };
    const sent = JSON.stringify([...history, current]);
    const json = await site.lane.python('processHistory', processor, condition, sent, facts);
    if (json === null) return history;
    const earlier = JSON.parse(json) as Message[];
    if (!isDeepStrictEqual(earlier.splice(-current.length), (JSON.parse(sent) as Turn[]).at(-1))) {
      refuseEdit('end with the current turn, unchanged');
    }
    if (!isDeepStrictEqual(toolIds(earlier, 'tool-call'), toolIds(earlier, 'tool-result')))
      refuseEdit('keep or drop a tool call together with its result');
    const checkpoint = [...history.flat(), ...current].map(checkpointOf).findLast(Boolean);
    if (checkpoint && ![...earlier, ...current].some((each) => isDeepStrictEqual(checkpointOf(each), checkpoint)))
      throw new KediError('HistoryProcessingError', "a history processor must keep the provider's last checkpoint");
    const turns: Turn[] = [];
    for (const message of earlier) {
      if (message.role === 'user' || turns.length === 0) turns.push([]);
      turns.at(-1)?.push(message);
    }
    return turns;
  };
}

function toolIds(messages: Message[], type: 'tool-call' | 'tool-result'): string[] {
  const parts = messages.flatMap(({ content }): Part[] => (Array.isArray(content) ? content : []));
  return parts.flatMap((part) => (part.type === type ? part.toolCallId : [])).sort();
}

function refuseEdit(duty: string): never {
  throw new KediError('HistoryProcessingValidationError', `a history processor must ${duty}`);
}
