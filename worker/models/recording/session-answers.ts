/** Answers that outlive a restart in the supervisor's memory. They match as a recording's do, and reach no file. */
import type { KeptAnswer } from '../../protocol/calls';
import type { ModelRequest, Reply } from '../request';
import { type Entry, keyOf, replyFrom, storedReply, storedRequest } from './format';
import { type AnswerStore, type Asker, type Candidates, indexed, Matcher } from './matching';

type Kept = Omit<Entry, 'request'> & { key: string };
type Reusable = Kept & { order: number };

export class SessionAnswers implements AnswerStore {
  private readonly matcher = new Matcher<Reusable>();
  private readonly reusable: Map<string, Candidates<Reusable>>;

  constructor(
    /** In the order in which they arrived. */
    reusable: KeptAnswer[],
    private readonly keep: (answer: KeptAnswer) => void,
  ) {
    const answers = reusable.map(([, text], order) => ({ ...(JSON.parse(text) as Kept), order }));
    this.reusable = indexed(answers.reverse().map((answer) => [answer.key, answer]));
  }

  async answer(request: ModelRequest, live: () => Promise<Reply>, asker: Asker): Promise<Reply> {
    const key = keyOf(storedRequest(request));
    const match = await this.matcher.match(key, this.reusable.get(key), asker);
    if (typeof match !== 'number') return replyFrom(match.reply, match.usage);

    const reply = await live();
    const moment = await asker.arrive();
    const { address } = asker;
    const { usage } = reply;
    const kept: Kept = { key, occurrence: match, address, ...moment, reply: storedReply(reply), usage };
    this.keep([`${key} ${address}`, JSON.stringify(kept)]);
    return reply;
  }
}
