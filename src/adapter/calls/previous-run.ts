/** The run that this one is compared with, and how each call differs from its partner there. */
import type { CallDetails, CallSummary } from '../../../worker/protocol/call-feed';
import { ASKED } from '../../../worker/protocol/comparison';
import { redactedCall } from '../../../worker/protocol/shown-text';
import { Pairing } from '../../compare/pairing';
import { changesBetween, type ComparedCall, comparedText, type Mask } from '../../compare/parts';
import type { ComparedRun } from '../../compare/runs';
import { callIn, type CallList, type CallLog, type KeptCall } from '../../run/call-log';

export function runOf(list: CallList, goesOn?: boolean): ComparedRun {
  const read = (id: number): ComparedCall | undefined => {
    const call = callIn(list, id);
    return call && redactedCall(call);
  };
  return { calls: list.calls.filter((call) => call !== undefined), read, goesOn };
}

export class PreviousRun {
  readonly run: ComparedRun;
  readonly pairing: Pairing;
  private readonly marks = new WeakMap<KeptCall, CallSummary['differs']>();

  constructor(
    readonly log: CallLog,
    private readonly mask: Mask,
  ) {
    this.run = runOf(log.freeze());
    this.pairing = new Pairing(this.run.calls);
  }

  /** Undefined for a call that is the same, has not ended, or cannot be compared. */
  differencesOf(call: KeptCall): CallSummary['differs'] {
    if (call.state !== 'done' && call.state !== 'failed') return undefined;
    if (!this.marks.has(call)) this.marks.set(call, this.compare(call));
    return this.marks.get(call);
  }

  textsOf(call: KeptCall): CallDetails['comparison'] {
    if (!this.differencesOf(call)) return undefined;
    const partner = this.partnerOf(call);
    const before = partner ? comparedText(partner, this.mask) : '';
    return { previousId: partner?.id, before, after: comparedText(redactedCall(call), this.mask) };
  }

  private compare(call: KeptCall): CallSummary['differs'] {
    const partner = this.partnerOf(call);
    if (!partner) return ['new'];
    const hasEnded = partner.state === 'done' || partner.state === 'failed';
    if ((partner.dropped ?? call.dropped) || (!hasEnded && partner.prompt === undefined)) return undefined;
    const parts = changesBetween(partner, redactedCall(call), this.mask).flatMap(({ part }) =>
      hasEnded || ASKED.includes(part) ? part : [],
    );
    return parts.length > 0 ? parts : undefined;
  }

  private partnerOf({ id }: KeptCall): ComparedCall | undefined {
    const partner = this.pairing.partnerOf(id);
    return partner === undefined ? undefined : this.run.read(partner);
  }
}
