/** The answers that this session's runs have paid for. They are not masked, and go only to the next worker. */
import { limits } from '../../../base/limits';
import { getOrCreate } from '../../../base/maps';
import {
  type AnswerUse,
  type CallRecord,
  counted,
  KEPT_CHANGE,
  KEPT_RESULT,
  type KeptAnswer,
} from '../../../worker/protocol/calls';
import type { RunRequest } from '../../../worker/protocol/messages';
import { cannotKeep, unknownCall } from '../../failures';

export interface SavedAnswers {
  answers: KeptAnswer[];
  dropped: number;
  /** Of the last run, with the names of the answers that each had. */
  calls: [id: number, address: string, names: string[]][];
  chosen: [address: string, names: string[]][];
}

const isReply = (name: string): boolean => !name.startsWith(KEPT_RESULT) && !name.startsWith(KEPT_CHANGE);

export class KeptAnswers {
  /** The oldest first. */
  private readonly answers = new Map<string, string>();
  private chars = 0;
  private dropped = 0;
  /** Of the latest run: the address of each call, and by that the names of its answers. */
  private readonly addresses = new Map<number, string>();
  private readonly used = new Map<string, string[]>();
  /** By address: the answers that a call keeps whatever it asks, until it is asked anew. */
  private chosen = new Map<string, string[]>();
  /** For the next run alone. */
  private readonly fresh = new Set<string>();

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
      if (isReply(oldest)) this.dropped++;
    }
  }

  noteCall({ id, address }: CallRecord): void {
    this.addresses.set(id, address);
  }

  noteUse({ address, name, keptFor }: AnswerUse): void {
    getOrCreate(this.used, address, () => []).push(name);
    const names = keptFor !== undefined && this.chosen.get(keptFor);
    if (names && this.chosen.delete(keptFor)) this.chosen.set(address, names);
  }

  /** By the ids of the latest run's calls. Throws before it changes anything. */
  choose(fresh: number[] = [], keep: number[] = []): void {
    const callOf = (id: number): [string, string[]] => {
      const address = this.addresses.get(id);
      if (address === undefined) throw unknownCall(id);
      return [address, this.used.get(address) ?? []];
    };
    for (const id of keep) {
      if (fresh.includes(id)) throw cannotKeep(id, 'it is also to be asked anew');
      if (!callOf(id)[1].some((name) => this.answers.has(name))) throw cannotKeep(id, 'no model has answered it');
    }
    for (const [address, names] of fresh.map(callOf)) {
      for (const name of [...names, KEPT_CHANGE + address]) this.remove(name);
      this.chosen.delete(address);
      this.fresh.add(address);
    }
    for (const id of keep) this.chosen.set(...callOf(id));
  }

  /** A run that asks anew also does without what the user has set and chosen. */
  forgetChoices(): void {
    for (const name of this.answers.keys()) if (name.startsWith(KEPT_CHANGE)) this.remove(name);
    this.chosen.clear();
  }

  /** Without the results of `tools`, which then run again. */
  forRun(tools: string[] = []): Pick<RunRequest, 'reusedAnswers' | 'freshCalls' | 'keptCalls'> {
    const isOutdated = ([name, text]: KeptAnswer): boolean =>
      tools.length > 0 && name.startsWith(KEPT_RESULT) && tools.includes((JSON.parse(text) as { tool: string }).tool);
    for (const [name] of this.all.filter(isOutdated)) this.remove(name);
    return { reusedAnswers: this.all, freshCalls: [...this.fresh], keptCalls: [...this.chosen] };
  }

  beginRun(): void {
    for (const each of [this.addresses, this.used, this.fresh]) each.clear();
  }

  save(): SavedAnswers {
    const calls = [...this.addresses].map(([id, at]): SavedAnswers['calls'][0] => [id, at, this.used.get(at) ?? []]);
    return { answers: this.all, dropped: this.dropped, calls, chosen: [...this.chosen] };
  }

  restore({ answers, dropped, calls, chosen }: SavedAnswers): void {
    this.dropped = dropped;
    this.chosen = new Map(chosen);
    for (const answer of answers) this.keep(answer);
    for (const [id, address, names] of calls) {
      this.addresses.set(id, address);
      this.used.set(address, names);
    }
  }

  describe(): string {
    const loss = this.dropped > 0 ? ` ${counted(this.dropped, 'older answer')} made room for them.` : '';
    const count = [...this.answers.keys()].filter(isReply).length;
    const kept = this.chosen.size > 0 ? ` Kept whatever they ask: ${counted(this.chosen.size, 'call')}.` : '';
    return `Reusing ${counted(count, 'answer')} from this session. Any other request is sent.${kept}${loss}`;
  }

  private remove(name: string): void {
    const text = this.answers.get(name);
    if (text !== undefined) this.chars -= name.length + text.length;
    this.answers.delete(name);
  }
}
