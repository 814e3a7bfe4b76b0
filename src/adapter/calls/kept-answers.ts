/** The answers that this session's runs have paid for. They are not masked, and go only to the next worker. */
import { limits } from '../../../base/limits';
import { counted, KEPT_RESULT, type KeptAnswer } from '../../../worker/protocol/calls';

export class KeptAnswers {
  /** The oldest first. */
  private readonly answers = new Map<string, string>();
  private chars = 0;
  private dropped = 0;

  get all(): KeptAnswer[] {
    return [...this.answers];
  }

  /** A newer answer to the same request takes the older one's place. */
  keep([name, text]: KeptAnswer): void {
    this.remove(name);
    this.answers.set(name, text);
    this.chars += name.length + text.length;
    for (const oldest of this.answers.keys()) {
      if (this.chars <= limits.keptAnswerChars) break;
      this.remove(oldest);
      if (!oldest.startsWith(KEPT_RESULT)) this.dropped++;
    }
  }

  describe(): string {
    const loss = this.dropped > 0 ? ` ${counted(this.dropped, 'older answer')} made room for them.` : '';
    const count = [...this.answers.keys()].filter((name) => !name.startsWith(KEPT_RESULT)).length;
    return `Reusing ${counted(count, 'answer')} from this session. Any other request is sent.${loss}`;
  }

  private remove(name: string): void {
    const text = this.answers.get(name);
    if (text !== undefined) this.chars -= name.length + text.length;
    this.answers.delete(name);
  }
}
