/** The comparison of two whole runs. */
import { win32 } from 'node:path';
import { costText, sumOfKnown, type TokenUsage, tokensText } from '../../worker/protocol/calls';
import type { CallDifference, CallPlace, ComparisonTotals } from '../../worker/protocol/comparison';
import { type Addressed, Pairing } from './pairing';
import { changesBetween, type ComparedCall, type Mask } from './parts';

/** Texts are read one call at a time, since a trace may hold more of them than memory does. */
export interface ComparedRun {
  /** By id. */
  calls: readonly Addressed[];
  read(id: number): ComparedCall | undefined;
  /** It may yet make more calls. */
  goesOn?: boolean;
}

type Pair = [before: number | undefined, after: number | undefined];

export interface RunComparison {
  totals: ComparisonTotals;
  /** Each makes one difference, in the order of `CompareBody.differences`. */
  differences: (() => CallDifference)[];
}

export function compareRuns(earlier: ComparedRun, later: ComparedRun, mask: Mask): RunComparison {
  const counts = { same: 0, changed: 0, added: 0, removed: 0, pending: 0, unknown: 0 };
  const [costBefore, costAfter] = [new Cost(), new Cost()];
  const parts: ComparisonTotals['parts'] = {};
  const differing: Pair[] = [];
  const repriced: Pair[] = [];
  const read = ([before, after]: Pair): (ComparedCall | undefined)[] => [
    before === undefined ? before : earlier.read(before),
    after === undefined ? after : later.read(after),
  ];
  const verdictOn = (before?: ComparedCall, after?: ComparedCall): keyof typeof counts => {
    if (after ? after.state === 'queued' || after.state === 'running' : later.goesOn) return 'pending';
    if (!before || !after) return before ? 'removed' : 'added';
    if (before.dropped ?? after.dropped) return 'unknown';
    const changes = changesBetween(before, after, mask);
    for (const { part } of changes) parts[part] = (parts[part] ?? 0) + 1;
    return changes.length > 0 ? 'changed' : 'same';
  };
  for (const pair of pairsOf(earlier.calls, later.calls)) {
    const [before, after] = read(pair);
    const verdict = verdictOn(before, after);
    counts[verdict]++;
    costBefore.add(before);
    costAfter.add(after);
    if (verdict === 'changed' || verdict === 'added' || verdict === 'removed') differing.push(pair);
    else if (verdict === 'same' && costOf(before) !== costOf(after)) repriced.push(pair);
  }
  return {
    totals: { ...counts, parts, cost: { before: costBefore.text, after: costAfter.text } },
    differences: [...differing, ...repriced].map((pair) => () => differenceOf(read(pair), mask)),
  };
}

/** In the later run's order. A call that it lacks follows the call that it followed in the earlier run. */
function pairsOf(earlier: readonly Addressed[], later: readonly Addressed[]): Pair[] {
  const pairing = new Pairing(earlier);
  pairing.pair(later);
  const pairs = later.map(({ id }): Pair => [pairing.partnerOf(id), id]);
  const paired = new Set(pairs.map(([before]) => before));
  const leading: Pair[] = [];
  const following = new Map<number | undefined, Pair[]>();
  let removed = leading;
  for (const { id } of earlier) {
    if (paired.has(id)) following.set(id, (removed = []));
    else removed.push([id, undefined]);
  }
  return [...leading, ...pairs.flatMap((pair) => [pair, ...(following.get(pair[0]) ?? [])])];
}

function differenceOf([before, after]: (ComparedCall | undefined)[], mask: Mask): CallDifference {
  const { captures, kind } = (after ?? before) as ComparedCall;
  // Any platform may have written the path.
  const placeOf = ({ id, path, line }: ComparedCall): CallPlace => ({ id, file: mask(win32.basename(path)), line });
  const cost = { part: 'cost' as const, before: costOf(before), after: costOf(after) };
  return {
    name: mask(captures.join(', ') || kind),
    before: before && placeOf(before),
    after: after && placeOf(after),
    changes: [...changesBetween(before, after, mask), ...(cost.before === cost.after ? [] : [cost])],
  };
}

const costOf = (call: ComparedCall | undefined): string => new Cost().add(call).text;

/** What the requests took, whether this run paid for them or reused them. */
class Cost {
  private readonly usage: TokenUsage = {};
  private dollars: number | undefined;

  add(call: ComparedCall | undefined): this {
    for (const { usage, cost } of call?.attempts ?? []) {
      for (const name of ['input_tokens', 'output_tokens'] as const)
        this.usage[name] = sumOfKnown([this.usage[name], usage?.[name]]);
      this.dollars = sumOfKnown([this.dollars, cost]);
    }
    return this;
  }

  get text(): string {
    const { usage, dollars } = this;
    if ((usage.input_tokens ?? usage.output_tokens) === undefined) return '';
    return dollars === undefined ? tokensText(usage) : `${tokensText(usage)}, ${costText(dollars)}`;
  }
}
