/** A comparison in words, for the command line, the terminal and the MCP tool. */
import { diffLines, diffWordsWithSpace } from 'diff';
import { counted } from '../../worker/protocol/calls';
import type { CallDifference, CallPlace, ComparisonTotals, PartChange } from '../../worker/protocol/comparison';
import { asTextLine } from '../client/plain-text';

/** The marks are in the text too, so that it reads without colour. */
export interface Phrase {
  text: string;
  style?: 'bold' | 'dim' | 'red' | 'green';
}

/** Finding the shortest edit takes time as the square of its length. */
const BOUND = { maxEditLength: 400 };
/** How much of an unchanged stretch is shown beside a change. */
const CONTEXT_CHARS = 80;
const MARGIN: Phrase = { text: '    | ', style: 'dim' };

export const disagreements = ({ changed, added, removed }: ComparisonTotals): number => changed + added + removed;

/** `names` are those of the earlier run and the later. `endings` are given if they differ. */
export function summaryLines(
  totals: ComparisonTotals,
  names: [string, string],
  endings?: { before: string; after: string },
): Phrase[][] {
  const { same, changed, added, removed, pending, unknown, cost } = totals;
  const counts: [number, string][] = [
    [changed, 'changed'],
    [removed, `only in ${names[0]}`],
    [added, `only in ${names[1]}`],
    [same, 'the same'],
    [pending, 'still to come'],
    [unknown, 'not compared, since their texts are no longer kept'],
  ];
  const total = counted(same + changed + added + removed + pending + unknown, 'model call');
  const listed = counts.flatMap(([count, words]) => (count > 0 ? `${count} ${words}` : [])).join(', ');
  const verdict =
    disagreements(totals) > 0 || endings
      ? 'The runs differ'
      : `The runs agree${pending + unknown > 0 ? ' so far' : ''}`;
  const costs = cost.before === cost.after ? cost.after : `${cost.before || 'none'} -> ${cost.after || 'none'}`;
  return [
    [{ text: `${verdict}.`, style: 'bold' }, { text: asTextLine(` ${total}${listed && `: ${listed}`}.`) }],
    ...(endings ? [[{ text: asTextLine(`Ending: ${endings.before} -> ${endings.after}`) }]] : []),
    ...(costs ? [[{ text: `Cost: ${costs}` }]] : []),
  ];
}

export function differenceLines(difference: CallDifference, names: [string, string], isFirst: boolean): Phrase[][] {
  const { name, before, after, changes } = difference;
  const { id, file, line } = (after ?? before) as CallPlace;
  const earlier = before &&
    after && [before.id !== id && `call ${before.id}`, before.line !== line && `line ${before.line}`];
  const was = earlier?.some(Boolean) ? ` (was ${earlier.filter(Boolean).join(', ')})` : '';
  const isCostOnly = changes.every(({ part }) => part === 'cost');
  const what = before && after ? changes.map(({ part }) => part).join(', ') : `only in ${names[before ? 0 : 1]}`;
  const heading = `${isFirst && !isCostOnly ? 'First divergence: call' : 'Call'} ${id} at ${file}:${line}`;
  // Every part of a call without a partner is new, and these few say which call it is.
  const shown =
    before && after ? changes : changes.filter(({ part }) => !['model', 'instructions', 'schema'].includes(part));
  return [
    [],
    [{ text: asTextLine(heading), style: 'bold' }, { text: asTextLine(`${was}, for ${name}: ${what}`) }],
    ...shown.flatMap(changeLines),
  ];
}

function changeLines({ part, before, after }: PartChange): Phrase[][] {
  if (part === 'cost' || part === 'model')
    return [[{ text: asTextLine(`  ${part}: ${before || 'none'} -> ${after || 'none'}`) }]];
  const lines: Phrase[][] = [[{ text: `  ${part}:` }], [MARGIN]];
  for (const { text, style } of wordDiff(before, after)) {
    for (const [at, piece] of text.split('\n').entries()) {
      if (at > 0) lines.push([MARGIN]);
      lines.at(-1)?.push({ text: asTextLine(piece), style });
    }
  }
  return lines;
}

/** In git's notation. Texts with too many changes are compared by lines, or else shown whole. */
export function wordDiff(before: string, after: string): Phrase[] {
  const changes = (before &&
    after &&
    (diffWordsWithSpace(before, after, BOUND) ?? diffLines(before, after, BOUND))) || [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const phrases: Phrase[] = [];
  let [removed, added] = ['', ''];
  const flush = (): void => {
    if (removed) phrases.push({ text: `[-${removed}-]`, style: 'red' });
    if (added) phrases.push({ text: `{+${added}+}`, style: 'green' });
    removed = added = '';
  };
  for (const [at, { value, ...is }] of changes.entries()) {
    const isLast = at === changes.length - 1;
    // A space between two changed words belongs to the change, which then reads as one phrase.
    const joins = value === ' ' && removed !== '' && added !== '' && !is.added && !is.removed && !isLast;
    if (is.removed || joins) removed += value;
    if (is.added || joins) added += value;
    if (is.removed || is.added || joins) continue;
    flush();
    phrases.push(...shortened(value, at === 0 ? 0 : CONTEXT_CHARS, isLast ? 0 : CONTEXT_CHARS));
  }
  flush();
  return phrases;
}

function shortened(text: string, headChars: number, tailChars: number): Phrase[] {
  if (text.length <= headChars + tailChars + CONTEXT_CHARS) return [{ text }];
  return [
    { text: text.slice(0, headChars).toWellFormed() },
    { text: '[...]', style: 'dim' },
    { text: text.slice(text.length - tailChars).toWellFormed() },
  ];
}
