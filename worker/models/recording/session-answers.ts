/** Answers that outlive a restart in the supervisor's memory. They match as a recording's do, and reach no file. */
import { randomUUID } from 'node:crypto';
import { KEPT_RESULT, type KeptAnswer } from '../../protocol/calls';
import type { ModelRequest, Reply } from '../request';
import { type Entry, keyOf, replyFrom, type ResultEntry, storedReply, storedRequest } from './format';
import { type Asker, type Candidates, indexed, Matcher } from './matching';
import type { Answered, AnswerStore } from './store';
import { NO_HIDING, StoredTools } from './tools';

type Kept = Omit<Entry, 'request'> & { key: string; id: string };
type Reusable = Kept & { order: number };

export class SessionAnswers implements AnswerStore {
  private readonly matcher = new Matcher<Reusable>();
  private readonly reusable: Map<string, Candidates<Reusable>>;
  private readonly tools: StoredTools;

  constructor(
    /** In the order in which they arrived. */
    reusable: KeptAnswer[],
    replaysOwn: boolean,
    private readonly keep: (answer: KeptAnswer) => void,
  ) {
    const parsed = reusable.map(([, text]) => JSON.parse(text) as Kept | ResultEntry);
    const answers = parsed.filter((each) => 'key' in each).map((answer, order) => ({ ...answer, order }));
    this.reusable = indexed(answers.reverse().map((answer) => [answer.key, answer]));
    this.tools = new StoredTools(
      parsed.filter((each) => 'tool' in each),
      {
        replaysOwn,
        hiding: () => NO_HIDING,
        add: (entry) =>
          'tool' in entry && keep([`${KEPT_RESULT}${entry.answer} ${entry.index}`, JSON.stringify(entry)]),
      },
    );
  }

  async answer(request: ModelRequest, live: () => Promise<Reply>, asker: Asker): Promise<Answered> {
    const key = keyOf(storedRequest(request));
    const match = await this.matcher.match(key, this.reusable.get(key), asker);
    if (typeof match !== 'number')
      return { reply: replyFrom(match.reply, match.usage), results: this.tools.resultsOf(match.id, 'stored') };

    const reply = await live();
    const moment = await asker.arrive();
    const { address } = asker;
    const { usage } = reply;
    const id = randomUUID();
    const kept: Kept = { key, id, occurrence: match, address, ...moment, reply: storedReply(reply), usage };
    this.keep([`${key} ${address}`, JSON.stringify(kept)]);
    return { reply, results: this.tools.resultsOf(id, 'fresh') };
  }

  listTools: AnswerStore['listTools'] = (_, live) => live();
}
