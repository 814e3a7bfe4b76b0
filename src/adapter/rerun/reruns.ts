/** What a run takes over from the one before it: answers, and the place to return to. */
import type { RunRequest } from '../../../worker/protocol/messages';
import type { MarkedPlace } from '../../../worker/protocol/returning';
import { answersUnreadable, noAnswersKept } from '../../failures';
import { adoptSessionSeed, sessionSeed } from '../../launch/hash-seed';
import type { LaunchPlan } from '../../launch/plan';
import type { KeptAnswers } from '../calls/kept-answers';
import type { Clients } from '../clients';
import type { Reporter } from '../program/reporter';
import type { MovedPlace } from './edits';
import { seal, unseal } from './sealing';

export interface Reuse {
  returnTo?: MovedPlace;
}

export type RerunFields = Pick<RunRequest, 'reusedAnswers' | 'freshCalls' | 'keptCalls' | 'replaysTools' | 'returnTo'>;

export class Reruns {
  /** Where the latest restart was to return to. It serves the next too, if that run never stops. */
  place: MarkedPlace | undefined;
  private isReturning = false;
  private hasWarned = false;

  constructor(
    private readonly answers: KeptAnswers,
    private readonly reporter: Reporter,
    private readonly clients: Clients,
  ) {}

  /** For the run that is being launched. */
  fieldsFor({ recording, debug, replaysTools }: LaunchPlan, reuse: Reuse | undefined): RerunFields {
    const { answers, reporter } = this;
    const { returnTo } = reuse ?? {};
    this.isReturning = returnTo !== undefined;
    if (!reuse) {
      answers.forgetChoices();
      return {};
    }
    if (!debug && !recording) throw noAnswersKept();
    if (!recording) reporter.say('console', answers.describe());
    if (returnTo && !this.hasWarned) reporter.say('console', 'Python runs again on the way, with all of its effects.');
    if (returnTo?.note) reporter.say('console', returnTo.note);
    this.hasWarned ||= this.isReturning;
    if (recording) return { returnTo: returnTo?.point };
    return {
      ...answers.forRun(returnTo?.tools),
      returnTo: returnTo?.point,
      replaysTools: this.isReturning || replaysTools,
    };
  }

  /** Just before a run's first statement. */
  started(): void {
    this.answers.beginRun();
    this.reporter.shown.begin(this.isReturning);
  }

  /** For a client that holds the answers between sessions. Gives what the launch reuses. */
  carry({
    key,
    sealed,
    fresh,
    keep,
  }: {
    key: string;
    sealed?: string;
    fresh?: number[];
    keep?: number[];
  }): Reuse | undefined {
    const { answers, reporter, clients } = this;
    reporter.beforeTerminated = () => {
      const saved = { ...answers.save(), hashSeed: sessionSeed() };
      if (saved.answers.length > 0)
        clients.owner.event<{ body: { sealed: string } }>('kediAnswers', { sealed: seal(saved, key) });
    };
    if (sealed === undefined) return undefined;
    const saved = unseal(sealed, key);
    if (!saved) throw answersUnreadable();
    adoptSessionSeed(saved.hashSeed);
    answers.restore(saved);
    answers.choose(fresh, keep);
    return {};
  }
}
