/**
 * What a trace holds so that it can be replayed. A trace hides more than a recording and puts nothing back, so a request
 * is known by a digest of its hidden form, and an answer that lost anything is left out.
 */
import * as z from 'zod/mini';
import { isRecord, parseJson } from '../../../base/json';
import type { Secrets } from '../../../base/secrets';
import { redactedAnswer, redactedCode, redactedData } from '../../protocol/shown-text';
import { checkpointOf, withCheckpoint } from '../checkpoint';
import { madeSecret } from '../media';
import { type Message, type ModelRequest, type Reply, type ToolRequest, withoutReasoning } from '../request';
import { asFields, type Entry, entrySchema, type Fields, keyOf, storedReply, storedRequest } from './format';
import type { Moment } from './matching';
import { mapFields } from './placeholders';
import type { Answered, AnswerStore } from './store';
import { type Hiding, StoredTools } from './tools';

const MAX_PASSES = 8;

export const answerItemSchema = z.extend(z.omit(entrySchema, { request: true }), {
  asked: z.string(),
  id: z.string(),
  reply: z.optional(entrySchema.shape.reply),
  intact: z.optional(z.string()),
});

export interface AnswerItem extends Omit<Entry, 'request' | 'reply'> {
  /** The digest of its request. */
  asked: string;
  /** By which results name it. */
  id: string;
  reply?: Fields;
  /** The digest of `reply`, which shows if a secret that was learnt later has been masked in it. */
  intact?: string;
}

const MAX_PLAIN_TEXTS = 256;

export class TraceHiding implements Hiding {
  /** Texts that have nothing to hide among `secretCount` secrets. Requests repeat most of theirs. */
  private readonly plain = { texts: new Set<string>(), fields: new Set<string>(), secretCount: 0 };

  constructor(private readonly secrets: Secrets) {}

  /** A schema names fields and holds none of their values, so names hide nothing in it. */
  hide({ schema, tools, ...data }: Fields): Fields {
    const { plain, secrets } = this;
    if (plain.secretCount !== secrets.count || plain.texts.size + plain.fields.size > MAX_PLAIN_TEXTS) {
      plain.secretCount = secrets.count;
      plain.texts.clear();
      plain.fields.clear();
    }
    const mask = unlessKnown(plain.texts, (text) => secrets.mask(text));
    const redact = unlessKnown(plain.fields, (text) => redactedAnswer(secrets.mask(text), []));
    return {
      ...mapTexts(redactedData(data) as Fields, redact),
      ...mapTexts(asFields({ schema, tools }), mask),
    };
  }

  hideAfresh: Hiding['hideAfresh'] = (stored) => this.hide(stored);

  /** The next request is hidden alike, so a tool's result serves as it is. */
  restore: Hiding['restore'] = (fields) => ({ fields, gaps: [] });

  digestOf(request: ModelRequest): string {
    return keyOf(this.hide(storedRequest({ ...request, messages: request.messages.map(withoutProviderNotes) })));
  }

  answerOf(reply: Reply, captures: readonly string[]): Pick<AnswerItem, 'reply' | 'intact'> {
    const stored = storedReply({ ...reply, reasoning: undefined, messages: reply.messages.map(withoutProviderNotes) });
    // The program never reads an outside agent's tools, so they serve with their secrets hidden.
    if (stored.agentTools) Object.assign(stored, this.hide({ agentTools: stored.agentTools }));
    const intact = keyOf(stored);
    const isWhole = keyOf(this.hide(stored)) === intact && redactedAnswer(reply.text, captures) === reply.text;
    return isWhole && !reply.toolRequests.some(hasHiddenCode) && !madeSecret(reply, this.secrets)
      ? { reply: stored, intact }
      : {};
  }
}

/** Gives what `store` gives, and tells `report` of each answer, result and list, whether it was live or stored. */
export function reporting(store: AnswerStore, secrets: Secrets, report: (item: Fields) => void): AnswerStore {
  const hiding = new TraceHiding(secrets);
  const tools = new StoredTools([], {
    replaysOwn: false,
    hiding: () => hiding,
    add: (entry) => report(asFields(entry)),
  });
  const occurrences = new Map<string, number>();
  let count = 0;
  return {
    listTools: (server, live) => tools.listTools(server, () => store.listTools(server, live)),
    answer: async (request, live, asker): Promise<Answered> => {
      const asked = hiding.digestOf(request);
      const occurrence = (occurrences.get(asked) ?? 0) + 1;
      occurrences.set(asked, occurrence);
      let moment: Moment = {};
      const { reply, results } = await store.answer(request, live, {
        ...asker,
        waitFor: (arrival) => asker.waitFor((moment = arrival)),
        arrive: async () => (moment = await asker.arrive()),
      });

      const id = String(++count);
      const { address, captures } = asker;
      const { during, busy } = moment;
      const item = { asked, id, occurrence, address, during, busy, usage: reply.usage };
      report(asFields({ ...item, ...hiding.answerOf(reply, captures) } satisfies AnswerItem));
      const reported = tools.resultsOf(id, 'fresh');
      return {
        reply,
        results: {
          find: (use) => results?.find(use),
          keep: (use, result) => [reported, results].forEach((each) => each?.keep(use, result)),
        },
      };
    },
  };
}

function hasHiddenCode(request: ToolRequest): boolean {
  const given = parseJson(request.arguments);
  return isRecord(given) && typeof given.code === 'string' && redactedCode(given.code) !== given.code;
}

/** Reasoning or a checkpoint may spell out a secret in any words, and only a provider reads them or their signatures. */
function withoutProviderNotes(message: Message): Message {
  if (message.role !== 'assistant' || typeof message.content === 'string') return message;
  const plain = withoutReasoning(message);
  return checkpointOf(message) ? withCheckpoint(plain, {}) : plain;
}

/** Adds to `plain` each text that `hide` leaves as it is. */
function unlessKnown(plain: Set<string>, hide: (text: string) => string): (text: string) => string {
  return (text) => {
    const hidden = plain.has(text) ? text : hide(text);
    if (hidden === text) plain.add(text);
    return hidden;
  };
}

/** Hiding one secret can bare the shape of the next, and what is hidden a second time must stay as it is. */
function mapTexts(fields: Fields, hide: (text: string) => string): Fields {
  const settled = (text: string, passes: number): string => {
    const hidden = hide(text);
    return hidden === text || passes === 1 ? hidden : settled(hidden, passes - 1);
  };
  return mapFields(fields, (leaf) => (typeof leaf === 'string' ? settled(leaf, MAX_PASSES) : leaf));
}
