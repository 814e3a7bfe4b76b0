/** Answers model requests, tool lists and tool calls from a trace. Nothing is sent, and no server is started. */
import type { Secrets } from '../../../base/secrets';
import { type CallRecord, counted } from '../../protocol/calls';
import { TraceFile } from '../../protocol/trace/reader';
import { asKediError } from '../../errors';
import { type ModelRequest, partsOf, type Reply } from '../request';
import { asFields, type Fields, keyOf, replyFrom, type ToolEntry, toolSchemaFor } from './format';
import { type Asker, type Candidates, indexed, Matcher, outlineOf } from './matching';
import { diffOf, nearestTo } from './nearest';
import { type Answered, type AnswerStore, recordingError, replayMiss } from './store';
import { StoredTools } from './tools';
import { type AnswerItem, answerItemSchema, TraceHiding } from './trace-items';

type Answer = AnswerItem & { order: number };

const ADVICE = 'A trace answers only what its own run asked. To send what is new, use "record" with a recording.';

export class TraceReplay implements AnswerStore {
  private readonly matcher = new Matcher<Answer>();
  private readonly trace: TraceFile;
  private readonly answers: Map<string, Candidates<Answer>>;
  private readonly tools: StoredTools;
  private readonly hiding: TraceHiding;
  private readonly advice: string;
  private hasMissed = false;

  /** Throws a message fit for the user. */
  constructor(
    private readonly path: string,
    replaysOwn: boolean,
    secrets: Secrets,
  ) {
    const answers: Answer[] = [];
    const toolEntries: ToolEntry[] = [];
    try {
      this.trace = new TraceFile(path);
      for (const { item } of this.trace.entries('recorded')) {
        // A later release may add other kinds of item.
        const schema = 'asked' in item ? answerItemSchema : toolSchemaFor(item);
        if (schema?.safeParse(item).success === false) throw new Error(`${path} is damaged: an answer is malformed.`);
        if (schema === answerItemSchema) answers.push({ ...(item as unknown as AnswerItem), order: answers.length });
        else if (schema) toolEntries.push(item as unknown as ToolEntry);
      }
    } catch (error) {
      throw recordingError(asKediError(error).message);
    }
    this.answers = indexed(answers.map((answer) => [answer.asked, answer]));
    this.hiding = new TraceHiding(secrets);
    this.advice = [...this.trace.notes, ADVICE].join('\n');
    const replay = { path, advice: this.advice, hasServers: true };
    this.tools = new StoredTools(toolEntries, { replaysOwn, hiding: () => this.hiding, replay });
  }

  get isEmpty(): boolean {
    return this.answers.size === 0;
  }

  async answer(request: ModelRequest, _: () => Promise<Reply>, asker: Asker): Promise<Answered> {
    const asked = this.hiding.digestOf(request);
    const candidates = this.answers.get(asked);
    const match = await this.matcher.match(asked, candidates, asker);
    if (typeof match === 'number') throw this.missed(request, asker.address, candidates?.size);
    const { reply, intact, usage, id } = match;
    if (!reply || keyOf(reply) !== intact) {
      throw recordingError(
        `The answer to this request held a secret, which ${this.path} hides and cannot put back. A recording, made with "record", can.`,
      );
    }
    return { reply: replyFrom(reply, usage), results: this.tools.resultsOf(id, 'stored') };
  }

  listTools: AnswerStore['listTools'] = (server, live) => this.tools.listTools(server, live);

  /** Explaining a miss reads every call, so it is done only for one that is shown. */
  private missed(request: ModelRequest, address: string, held: number | undefined): Error {
    if (held)
      return replayMiss(`${this.path} holds ${counted(held, 'answer')} to this request, but none for this call.`);
    const problem = `${this.path} does not hold this request.`;
    const error = replayMiss(`${problem}\n${this.advice}`);
    error.elaborate = () => {
      error.elaborate = undefined;
      error.message = `${problem} ${this.explain(request, address)}\n${this.advice}`;
    };
    if (!this.hasMissed) error.elaborate();
    this.hasMissed = true;
    return error;
  }

  private explain({ model, system, messages }: ModelRequest, address: string): string {
    const last = messages.filter(({ role }) => role === 'user').slice(-1);
    const prompt = partsOf(last).flatMap((part) => (part.type === 'text' ? [part.text] : []));
    const wordsOf = (words: Pick<CallRecord, 'model' | 'system' | 'prompt'>): Fields =>
      this.hiding.hide(asFields({ model: words.model.replace('/', ':'), system: words.system, prompt: words.prompt }));
    const asked = wordsOf({ model, system, prompt: prompt.join('') });
    const calls = [...this.trace.calls()].map(({ id, address: at, state, error, ...words }) => ({
      ...{ id, at, state, error },
      request: wordsOf(words),
    }));
    const call =
      calls.find(({ at }) => at === address) ??
      nearestTo(
        asked,
        calls.filter(({ at }) => outlineOf(at) === outlineOf(address)),
      ) ??
      nearestTo(asked, calls);
    if (!call) return 'It holds no model calls.';
    if (keyOf(call.request) !== keyOf(asked))
      return `The nearest is its call ${call.id}.\n${diffOf(call.request, asked)}`;
    if (call.state === 'done')
      return `Its call ${call.id} has the same prompt, so the schema, a setting, a tool, a tool's result or an earlier turn differs.`;
    return `Its call ${call.id} has the same prompt, and ${call.error ? `failed: ${call.error}` : 'had not finished.'}`;
  }
}
