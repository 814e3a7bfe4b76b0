/** Carries the prompts and answers that the user has set into the next run, for calls that are asked as before. */
import type { Suspension } from '../../interpreter/state';
import type { ModelCall } from '../../models/call';
import { outlineOf } from '../../models/recording/matching';
import { type CallRecord, KEPT_CHANGE, type KeptAnswer } from '../../protocol/calls';
import type { ModelBoundary } from '../../protocol/messages';

interface KeptChange {
  address: string;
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
  private readonly calls = new WeakMap<CallRecord, { call: ModelCall; kept?: KeptChange; isNoted?: boolean }>();

  constructor(
    reusable: KeptAnswer[] = [],
    private readonly keep: (change: KeptAnswer) => void,
  ) {
    this.waiting = reusable.flatMap(([name, text]) =>
      name.startsWith(KEPT_CHANGE) ? (JSON.parse(text) as KeptChange) : [],
    );
  }

  /** Before the boundary can stop. Pending if it changes the call. */
  apply(call: ModelCall, boundary: ModelBoundary): Suspension {
    if (boundary === 'model_input') this.calls.set(call.record, { call, kept: this.take(call) });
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
      asked: askedBy(call),
      prompt: changes.some(({ what }) => what === 'prompt') ? call.plan.prompt : undefined,
      answer: isStillDue ? kept.answer : given?.text,
      isSkip: given?.isSkip,
      isLate: isStillDue || (answers.length > 0 && answers.every(({ at }) => at === 'model_result')),
    };
    this.keep([KEPT_CHANGE + address, JSON.stringify(change)]);
  }

  private take(call: ModelCall): KeptChange | undefined {
    const { waiting } = this;
    if (waiting.length === 0) return undefined;
    const { address } = call.record;
    const asked = askedBy(call);
    const alike = waiting.filter((each) => each.asked === asked && outlineOf(each.address) === outlineOf(address));
    const kept = alike.find((each) => each.address === address) ?? alike.at(-1);
    if (kept) waiting.splice(waiting.indexOf(kept), 1);
    return kept;
  }
}

function askedBy({ plan, record }: ModelCall): string {
  const prompt = record.changes?.find(({ what }) => what === 'prompt')?.original ?? plan.prompt;
  return JSON.stringify([plan.models[0], plan.system, prompt, record.schema]);
}
