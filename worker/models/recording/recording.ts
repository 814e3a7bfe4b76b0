/** Answers model requests from a file, by their content. `matching.ts` has the rules, and `format.ts` the format. */
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import { asKediError, type KediError } from '../../errors';
import { counted } from '../../protocol/calls';
import type { RunRequest } from '../../protocol/messages';
import { madeSecret } from '../media';
import type { ModelRequest, Reply } from '../request';
import { type Contents, type NumberedEntry, openForAppending, readRecording } from './file';
import {
  type Entry,
  type Fields,
  keyOf,
  nameOf,
  replyFrom,
  storedReply,
  storedRequest,
  type ToolEntry,
} from './format';
import { type Asker, type Candidates, indexed, Matcher } from './matching';
import { diffOf, nearestTo } from './nearest';
import { PLACEHOLDER, Placeholders, UNRESTORABLE, type Restored } from './placeholders';
import { type Answered, type AnswerStore, recordingError, replayMiss } from './store';
import { type Hiding, StoredTools } from './tools';

/** Rejects with a message fit for the user, and then has changed nothing. */
export async function openRecording(
  { mode, path }: NonNullable<RunRequest['recording']>,
  replaysOwn: boolean,
  secrets: Secrets,
): Promise<Recording> {
  requireTracked(secrets);
  const contents = await readRecording(path);
  if (!contents && mode === 'replay') {
    throw recordingError(`There is no recording at ${path}. Make one with "record" or --record.`);
  }
  const append = mode === 'record' ? openForAppending(path, contents) : undefined;
  return new Recording(path, contents ?? { entries: [], toolEntries: [] }, replaysOwn, secrets, append);
}

/** The recording as one state of the environment reads it. */
interface View {
  environment: string;
  placeholders: Placeholders;
  /** By the key of their request. */
  answers: Map<string, Candidates<NumberedEntry>>;
}

const ADVICE = 'To send and add what is missing, use "record" in place of "replay".';
const TOOL_ADVICE = 'To run and add what is missing, use "record" in place of "replay". It pays for no answer twice.';

class Recording implements AnswerStore {
  private readonly matcher = new Matcher<NumberedEntry>();
  /** As the run found them. What it appends is never asked for again, since a repeat is a later occurrence. */
  private readonly entries: NumberedEntry[];
  private readonly tools: StoredTools;
  private lastView?: View;
  private added = 0;
  private hasMissed = false;
  /** Why the file takes no more answers. */
  private writeFailure?: string;

  constructor(
    private readonly path: string,
    { entries, toolEntries }: Pick<Contents, 'entries' | 'toolEntries'>,
    replaysOwn: boolean,
    private readonly secrets: Secrets,
    /** Absent in a replay. */
    private readonly append?: (entry: Entry | ToolEntry) => void,
  ) {
    this.entries = entries;
    const hasServers = toolEntries.some((entry) => 'server' in entry);
    this.tools = new StoredTools(toolEntries, {
      replaysOwn,
      hiding: () => this.hiding(),
      ...(append ? { add: (entry) => this.write(entry) } : { replay: { path, advice: TOOL_ADVICE, hasServers } }),
    });
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  async answer(request: ModelRequest, live: () => Promise<Reply>, asker: Asker): Promise<Answered> {
    const asked = storedRequest(request);
    const view = this.view();
    const hidden = view.placeholders.hide(asked);
    const key = keyOf(hidden);
    const candidates = view.answers.get(key);
    const match = await this.matcher.match(key, candidates, asker);
    if (typeof match !== 'number')
      return this.answered(this.replyIn(match, view, asked, request.settings.api_key), match, 'stored');
    if (!this.append) throw candidates ? this.missedRepeat(candidates.size) : this.missed(hidden, view);

    const reply = await live();
    const moment = await asker.arrive();
    // More secrets may have become known during the wait.
    const { placeholders } = this.view();
    const entry: Entry = {
      request: placeholders.hide(asked),
      occurrence: match,
      address: asker.address,
      ...moment,
      reply: madeSecret(reply, this.secrets)
        ? { model: reply.model, text: UNRESTORABLE }
        : placeholders.hide(storedReply(reply), asked),
      usage: reply.usage,
    };
    this.write(entry);
    this.added++;
    return this.answered(reply, entry, 'fresh');
  }

  listTools: AnswerStore['listTools'] = (server, live) => this.tools.listTools(server, live);

  requireWritable(): void {
    if (this.writeFailure === undefined) return;
    const kept = `Until then it had kept ${counted(this.entries.length + this.added, 'answer')}, ${this.added} from this run`;
    const error = recordingError(`${this.writeFailure}.\n${kept}. No request was sent after that.`);
    throw Object.assign(error, { commonCause: 'unwritable recording' });
  }

  private answered(reply: Reply, entry: Entry, origin: 'stored' | 'fresh'): Answered {
    return { reply, results: entry.reply.toolRequests ? this.tools.resultsOf(nameOf(entry), origin) : undefined };
  }

  private write(entry: Entry | ToolEntry): void {
    this.requireWritable();
    try {
      this.append?.(entry);
    } catch (error) {
      this.writeFailure = asKediError(error).message;
      this.requireWritable();
    }
  }

  private hiding(): Hiding {
    const { placeholders } = this.view();
    return {
      hide: (fields) => placeholders.hide(fields),
      hideAfresh: (stored) => placeholders.hideAfresh(stored),
      restore: (stored) => (this.append ? placeholders.restore(stored) : placeholders.restoreWithStandIns(stored)),
    };
  }

  /** The program may change its variables as it runs, and with them what is secret. */
  private view(): View {
    requireTracked(this.secrets);
    const env = { ...process.env };
    const environment = JSON.stringify(env);
    if (this.lastView?.environment === environment) return this.lastView;

    const placeholders = new Placeholders(this.secrets, env);
    const answers = indexed(this.entries.map((entry) => [keyOf(placeholders.hideAfresh(entry.request)), entry]));
    return (this.lastView = { environment, placeholders, answers });
  }

  private replyIn(
    { reply, usage, line }: NumberedEntry,
    { placeholders }: View,
    asked: Fields,
    ownKey: unknown,
  ): Reply {
    const restore = (stored: Fields): Restored => placeholders.restore(stored, asked, ownKey);
    // The program never reads reasoning or an outside agent's tools, so a secret there that cannot be put back does not cost the answer. The
    // assistant's turn holds it too, and must stay as it was only for a tool round.
    const shown = JSON.stringify({
      reasoning: reply.reasoning,
      agentTools: reply.agentTools,
      messages: reply.toolRequests ? undefined : reply.messages,
    });
    const masked = shown.replace(PLACEHOLDER, (each) => (restore({ each }).gaps.length > 0 ? VALUE_MARKER : each));
    const { fields, gaps } = restore({ ...reply, ...(JSON.parse(masked) as Fields) });
    if (gaps.length === 0) return replyFrom(fields, usage);
    const problem = `The answer on line ${line} of ${this.path} holds ${gaps.join(', and ')}.`;
    throw recordingError(`${problem}\nWrite the text in the placeholder's place, or delete the line and record again.`);
  }

  private missedRepeat(held: number): KediError {
    const others = held === 1 ? 'another call' : 'other calls';
    return miss(`${this.path} holds ${counted(held, 'answer')} to this request, but for ${others} than this one.`);
  }

  /** Finding the nearest request reads them all, so a miss after the first does that only if it is shown. */
  private missed(request: Fields, { placeholders }: View): KediError {
    const problem = `${this.path} does not hold this request.`;
    const error = miss(problem);
    error.elaborate = () => {
      error.elaborate = undefined;
      const nearest = nearestTo(request, this.entries);
      if (!nearest) return void (error.message = `${this.path} holds no requests.\n${ADVICE}`);
      const gaps = placeholders.restore(nearest.request).gaps.map((gap) => ` It holds ${gap}.`);
      const summary = `${problem} The nearest is on its line ${nearest.line}.${gaps.join('')}`;
      error.message = `${summary}\n${diffOf(placeholders.hideAfresh(nearest.request), request)}\n${ADVICE}`;
    };
    if (!this.hasMissed) error.elaborate();
    this.hasMissed = true;
    return error;
  }
}

function miss(problem: string): KediError {
  return replayMiss(`${problem}\n${ADVICE}`);
}

function requireTracked(secrets: Secrets): void {
  if (!secrets.hidesEverything) return;
  throw recordingError(
    'The environment holds too many secrets, or too long a one, to keep them out of a recording. Remove those that the program does not need.',
  );
}
