/** Carries the prompts and answers that the user has set into the next run, for calls that are asked as before. */
import { mayHaveMoved } from '../../interpreter/features/calls/address';
import type { Site, Suspension } from '../../interpreter/state';
import type { ModelCall } from '../../models/call';
import { outlineOf } from '../../models/recording/matching';
import { type CallRecord, KEPT_CHANGE, type KeptAnswer } from '../../protocol/calls';
import type { ModelBoundary } from '../../protocol/messages';

interface KeptChange {
  address: string;
  /** Those that the call had before edits, which may yet be undone. */
  formerly?: string[];
  /** What the program asked, before the change. */
  asked: string;
  prompt?: string;
  answer?: string;
  /** The answer replaced one of the model's, whose tools had run. */
  isLate: boolean;
  /** The answer was given by `skip`, after the call had failed. */
  isSkip?: boolean;
}

export class KeptChanges {
  private readonly waiting: KeptChange[];
  /** The addresses of the calls that a model has answered. */
  private readonly answered: Set<string>;
  private readonly calls = new WeakMap<CallRecord, { call: ModelCall; kept?: KeptChange; isNoted?: boolean }>();

  constructor(
    reusable: KeptAnswer[] = [],
    private readonly keep: (change: KeptAnswer) => void,
  ) {
    this.waiting = reusable.flatMap(([name, text]) =>
      name.startsWith(KEPT_CHANGE) ? (JSON.parse(text) as KeptChange | []) : [],
    );
    const others = this.waiting.length > 0 ? reusable.filter(([name]) => !name.startsWith(KEPT_CHANGE)) : [];
    this.answered = new Set(others.flatMap(([, text]) => (JSON.parse(text) as { address?: string }).address ?? []));
  }

  /** Before the boundary can stop. Pending if it changes the call. */
  apply(inModel: Site, call: ModelCall, boundary: ModelBoundary): Suspension {
    if (boundary === 'model_input') this.calls.set(call.record, { call, kept: this.take(inModel, call) });
    const kept = this.calls.get(call.record)?.kept;
    if (!kept) return undefined;
    const mark = (what: string): void => {
      for (const change of call.record.changes ?? []) if (change.what === what) change.isKept = true;
    };
    if (boundary === 'model_input' && kept.prompt !== undefined) {
      call.setPrompt(kept.prompt);
      mark('prompt');
    }
    const { answer: text, isLate, isSkip } = kept;
    if (text === undefined || boundary !== (isLate ? 'model_result' : 'model_input')) return Promise.resolve();
    return Promise.resolve(call.plan.format.judge(text)).then((verdict) => {
      if ('values' in verdict) call.setAnswer({ text, values: verdict.values, isSkip }, boundary);
      mark('answer');
    });
  }

  /** Whenever the call may have been changed. */
  note(record: CallRecord): void {
    const known = this.calls.get(record);
    if (!known || !(record.changes || known.isNoted)) return;
    known.isNoted = true;
    const { call, kept } = known;
    const { address, changes = [] } = record;
    const answers = changes.filter(({ what }) => what === 'answer');
    const isStillDue = kept?.isLate && answers.length === 0;
    const isSkipped = answers.at(-1)?.at === 'exception';
    const given = isSkipped ? { text: record.answer, isSkip: true } : call.given;
    const change: KeptChange = {
      address,
      formerly: kept && [...new Set([...(kept.formerly ?? []), kept.address])],
      asked: askedBy(call),
      prompt: changes.some(({ what }) => what === 'prompt') ? call.plan.prompt : undefined,
      answer: isStillDue ? kept.answer : given?.text,
      isSkip: given?.isSkip,
      isLate: isStillDue || (answers.length > 0 && answers.every(({ at }) => at === 'model_result')),
    };
    // The change moves with its call, so that asking that call anew ends it.
    if (kept && kept.address !== address) this.keep([KEPT_CHANGE + kept.address, '[]']);
    this.keep([KEPT_CHANGE + address, JSON.stringify(change)]);
  }

  /** A change at another address is this call's only if an edit has moved it here. */
  private take(inModel: Site, call: ModelCall): KeptChange | undefined {
    const { waiting } = this;
    if (waiting.length === 0) return undefined;
    const { address } = call.record;
    const asked = askedBy(call);
    const alike = waiting.filter((each) => each.asked === asked && outlineOf(each.address) === outlineOf(address));
    const site = { ...inModel, ...inModel.scope.activation.caller };
    const kept =
      alike.find((each) => each.address === address || each.formerly?.includes(address)) ??
      alike.findLast((each) => !this.answered.has(address) && mayHaveMoved(each.address, site));
    if (kept) waiting.splice(waiting.indexOf(kept), 1);
    return kept;
  }
}

function askedBy({ plan, record }: ModelCall): string {
  const prompt = record.changes?.find(({ what }) => what === 'prompt')?.original ?? plan.prompt;
  return JSON.stringify([plan.models[0], plan.system, prompt, record.schema]);
}
