/** Answers that outlive a restart in the supervisor's memory. They match as a recording's do, and reach no file. */
import { randomUUID } from 'node:crypto';
import { KEPT_RESULT } from '../../protocol/calls';
import type { RunRequest, WorkerEvent } from '../../protocol/messages';
import type { ModelRequest, Reply } from '../request';
import { type Entry, keyOf, replyFrom, type ResultEntry, storedReply, storedRequest } from './format';
import { type Asker, type Candidates, indexed, Matcher, outlineOf } from './matching';
import type { Answered, AnswerStore } from './store';
import { NO_HIDING, StoredTools } from './tools';

type Kept = Omit<Entry, 'request'> & { key: string; id: string };
type Reusable = Kept & { order: number; name: string };

export class SessionAnswers implements AnswerStore {
  private readonly matcher = new Matcher<Reusable>();
  private readonly reusable: Map<string, Candidates<Reusable>>;
  private readonly tools: StoredTools;
  private readonly fresh: Set<string>;
  /** By the address that a call had: the answers that the user has chosen for it, and that it has not had yet. */
  private readonly chosen: Map<string, Reusable[]>;

  constructor(
    { reusedAnswers = [], replaysTools = false, freshCalls, keptCalls = [] }: RunRequest,
    private readonly report: (event: WorkerEvent) => void,
  ) {
    const parsed = reusedAnswers.map(([name, text]) => ({ name, entry: JSON.parse(text) as Kept | ResultEntry }));
    const answers = parsed
      .flatMap(({ name, entry }) => ('key' in entry ? { ...entry, name } : []))
      .map((answer, order) => ({ ...answer, order }));
    const byName = new Map(answers.map((answer) => [answer.name, answer]));
    this.fresh = new Set(freshCalls);
    this.chosen = new Map(
      keptCalls.map(([address, names]) => [address, names.flatMap((name) => byName.get(name) ?? [])]),
    );
    this.reusable = indexed(answers.reverse().map((answer) => [answer.key, answer]));
    this.tools = new StoredTools(
      parsed.flatMap(({ entry }) => ('tool' in entry ? entry : [])),
      {
        replaysOwn: replaysTools,
        hiding: () => NO_HIDING,
        add: (entry) => 'tool' in entry && this.keep(`${KEPT_RESULT}${entry.answer} ${entry.index}`, entry),
      },
    );
  }

  async answer(request: ModelRequest, live: () => Promise<Reply>, asker: Asker): Promise<Answered> {
    const key = keyOf(storedRequest(request));
    const { address } = asker;
    const keptFor = this.chosenFor(asker);
    const chosen = keptFor === undefined ? undefined : this.chosen.get(keptFor)?.shift();
    if (chosen && chosen.key !== key) asker.noteKept?.();
    if (chosen) await asker.waitFor(chosen);
    const candidates = this.fresh.has(address) ? undefined : this.reusable.get(key);
    const match = chosen ?? (await this.matcher.match(key, candidates, asker));
    if (typeof match !== 'number') {
      this.report({ kind: 'answerUsed', use: { address, name: match.name, keptFor } });
      return { reply: replyFrom(match.reply, match.usage), results: this.tools.resultsOf(match.id, 'stored') };
    }

    const reply = await live();
    const moment = await asker.arrive();
    const { usage } = reply;
    const id = randomUUID();
    const name = `${key} ${address}`;
    this.keep(name, { key, id, occurrence: match, address, ...moment, reply: storedReply(reply), usage });
    this.report({ kind: 'answerUsed', use: { address, name } });
    return { reply, results: this.tools.resultsOf(id, 'fresh') };
  }

  listTools: AnswerStore['listTools'] = (_, live) => live();

  /** An edit to the call's own statement changes its address, but not its outline. */
  private chosenFor(asker: Asker): string | undefined {
    const { address } = asker;
    if (this.chosen.has(address)) return address;
    const isSame = (other: string): boolean => outlineOf(other) === outlineOf(address) && !!asker.mayHaveMoved?.(other);
    return [...this.chosen].find(([other, answers]) => answers.length > 0 && isSame(other))?.[0];
  }

  private keep(name: string, entry: Kept | ResultEntry): void {
    this.report({ kind: 'answer', answer: [name, JSON.stringify(entry)] });
  }
}
