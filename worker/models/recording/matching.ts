/**
 * Decides which stored answer a request gets, among those that were given to equal requests. Of the unused ones, a call
 * gets the first of these:
 *
 * 1. The one with its address.
 * 2. The one with its address but for the digests, so that editing a statement keeps its answers.
 * 3. The next in the order in which they were first asked, so that a prompt can move.
 *
 * It gets no answer of a statement that still lies ahead, nor of any other if its own has answers to that request.
 */
import { getOrCreate } from '../../../base/maps';

/** What the run was doing when an answer first arrived. */
export interface Moment {
  /** The address of the statement whose Python the main lane was running. */
  during?: string;
  /** How many lanes were at work, if any were. */
  busy?: number;
}

export interface Arrival extends Moment, Pick<Identity, 'address'> {
  /** How many of the stored answers arrived before this one. */
  order: number;
}

/** What tells an answer from others to the same request. */
export interface Identity {
  /** Which of a run's equal requests this answers, from 1. */
  occurrence: number;
  /** Of the call. The first release stored none. */
  address?: string;
}

/** The call that makes a request, and its run. */
export interface Asker {
  address: string;
  /** The variables that its answer fills in. */
  captures: readonly string[];
  /** Whether the run may yet make a call at that other address. */
  liesAhead(address: string): boolean;
  /** Whether edits may have turned that address into this call's. */
  mayHaveMoved?(address: string): boolean;
  /** Resolves when an answer that first arrived so is due. */
  waitFor(arrival: Arrival): Promise<void>;
  /** Resolves when a live answer may go on, which is when to store it. */
  arrive(): Promise<Moment>;
  /** Its answer was given to another request, and the user has chosen to keep it. */
  noteKept?(): void;
}

type Stored = Identity & Arrival;

/** The answers to one request. Of two that agree in a respect, the one that was added first wins. */
export class Candidates<Answer extends Stored> {
  size = 0;
  highest = 0;
  readonly byAddress = new Map<string, Answer>();
  readonly byOutline = new Map<string, Answer>();
  readonly byOccurrence = new Map<number, Answer>();
  readonly routes = new Set<string>();

  add(answer: Answer): void {
    const offer = <Key>(map: Map<Key, Answer>, key: Key): unknown => map.has(key) || map.set(key, answer);
    this.size++;
    this.highest = Math.max(this.highest, answer.occurrence);
    offer(this.byOccurrence, answer.occurrence);
    if (answer.address === undefined) return;
    this.routes.add(routeOf(answer.address));
    offer(this.byAddress, answer.address);
    offer(this.byOutline, outlineOf(answer.address));
  }
}

export function indexed<Answer extends Stored>(answers: [key: string, Answer][]): Map<string, Candidates<Answer>> {
  const index = new Map<string, Candidates<Answer>>();
  for (const [key, answer] of answers) getOrCreate(index, key, () => new Candidates()).add(answer);
  return index;
}

/** The occurrences of one request that a run has used. */
class Occurrences {
  /** The lowest that is free. */
  next = 1;
  highest = 0;
  private readonly later = new Set<number>();

  take(occurrence: number): number {
    this.highest = Math.max(this.highest, occurrence);
    this.later.add(occurrence);
    while (this.later.delete(this.next)) this.next++;
    return occurrence;
  }
}

/** One run's use of the stored answers, each of which it gets at most once. */
export class Matcher<Answer extends Stored> {
  private readonly used = new Set<Answer>();
  private readonly occurrences = new Map<string, Occurrences>();

  /** Gives the answer when it is due, or else the occurrence under which to store a new one. */
  async match(key: string, candidates: Candidates<Answer> | undefined, asker: Asker): Promise<Answer | number> {
    const occurrences = getOrCreate(this.occurrences, key, () => new Occurrences());
    const take = (answer: Answer): Answer => {
      this.used.add(answer);
      occurrences.take(answer.occurrence);
      return answer;
    };
    const isFree = (answer: Answer | undefined): answer is Answer =>
      answer !== undefined && !this.used.has(answer) && mayHave(asker, answer, candidates as Candidates<Answer>);

    for (let awaited: Answer | undefined; ;) {
      const inOrder = candidates?.byOccurrence.get(occurrences.next);
      const inPlace = [candidates?.byAddress.get(asker.address), candidates?.byOutline.get(outlineOf(asker.address))];
      const answer = [...inPlace, inOrder].find(isFree);
      const highest = Math.max(occurrences.highest, candidates?.highest ?? 0);
      if (!answer) return occurrences.take(inOrder ? highest + 1 : occurrences.next);
      if (answer === awaited) return take(answer);
      // Another call's answer is taken only once it is due, so that its own call has had the chance to ask.
      const isOwn = inPlace.includes(answer) || answer.address === undefined;
      if (isOwn) take(answer);
      await asker.waitFor((awaited = answer));
      if (isOwn) return answer;
    }
  }
}

/** Without the digests, an address outlasts an edit to the very statements that it names. */
export function outlineOf(address: string): string {
  return address.replace(/#\w+/g, '');
}

/** The statements alone, without passes and repeats. */
function routeOf(address: string): string {
  return outlineOf(address).replace(/[@*]\d+|\(\w+\)/g, '');
}

/** A call whose own statements have answers here has not moved, so it takes none from other statements. */
function mayHave(asker: Asker, { address }: Stored, { routes }: Candidates<Stored>): boolean {
  if (address === undefined || address === asker.address) return true;
  const route = routeOf(asker.address);
  return (route === routeOf(address) || !routes.has(route)) && !asker.liesAhead(address);
}
