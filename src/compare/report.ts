/** A comparison in words, for the command line, the terminal and the MCP tool. */
import { diffLines, diffWordsWithSpace } from 'diff';
import { counted } from '../../worker/protocol/calls';
import {
  ASKED,
  type CallDifference,
  type CallPlace,
  COMPARED_PARTS,
  type ComparisonTotals,
  type PartChange,
} from '../../worker/protocol/comparison';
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
/** A longer edit is not remembered. */
const EDIT_CHARS = 4000;
const MARGIN: Phrase = { text: '    | ', style: 'dim' };

export const disagreements = ({ changed, added, removed }: ComparisonTotals): number => changed + added + removed;

/** `names` are those of the earlier run and the later. `endings` are given if they differ. */
export function summaryLines(
  totals: ComparisonTotals,
  names: [string, string],
  endings?: { before: string; after: string },
): Phrase[][] {
  const { same, changed, added, removed, pending, unknown, parts, cost } = totals;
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
  const byPart = COMPARED_PARTS.flatMap((part) => (parts[part] ? `${part} in ${parts[part]}` : []));
  const verdict =
    disagreements(totals) > 0 || endings
      ? 'The runs differ'
      : `The runs agree${pending + unknown > 0 ? ' so far' : ''}`;
  const costs = cost.before === cost.after ? cost.after : `${cost.before || 'none'} -> ${cost.after || 'none'}`;
  return [
    [{ text: `${verdict}.`, style: 'bold' }, { text: asTextLine(` ${total}${listed && `: ${listed}`}.`) }],
    ...(changed > 0 ? [[{ text: `Changed: ${byPart.join(', ')}` }]] : []),
    ...(endings ? [[{ text: asTextLine(`Ending: ${endings.before} -> ${endings.after}`) }]] : []),
    ...(costs ? [[{ text: `Cost: ${costs}` }]] : []),
  ];
}

/** Words the differences of one comparison, from its `start`th on. An edit that many calls share is spelled out once. */
export class DifferenceWriter {
  /** By a part and its changed words: the first call that showed them. */
  private readonly edits = new Map<string, number>();

  constructor(
    private readonly names: [string, string],
    private position = 0,
  ) {}

  lines({ name, before, after, changes }: CallDifference): Phrase[][] {
    const { id, file, line } = (after ?? before) as CallPlace;
    const isPaired = before && after;
    const moves = isPaired
      ? [before.id !== id && `call ${before.id}`, before.line !== line && `line ${before.line}`]
      : [];
    const was = moves.some(Boolean) ? ` (was ${moves.filter(Boolean).join(', ')})` : '';
    const what = isPaired ? changes.map(({ part }) => part).join(', ') : `only in ${this.names[before ? 0 : 1]}`;
    const diverges = this.position++ === 0 && what !== 'cost';
    const heading = `${diverges ? 'First divergence: call' : 'Call'} ${id} at ${file}:${line}`;
    // Every part of a call without a partner is new, and the others say which call it is.
    const shown = changes.filter(({ part }) => isPaired || !['model', 'instructions', 'schema'].includes(part));
    return [
      [],
      [{ text: asTextLine(heading), style: 'bold' }, { text: asTextLine(`${was}, for ${name}: ${what}`) }],
      ...shown.flatMap((change) => this.changeLines(change, id)),
    ];
  }

  private changeLines({ part, before, after }: PartChange, id: number): Phrase[][] {
    if (part === 'cost' || part === 'model')
      return [[{ text: asTextLine(`  ${part}: ${before || 'none'} -> ${after || 'none'}`) }]];
    const phrases = wordDiff(before, after);
    const edit = [
      part,
      ...phrases.filter(({ style }) => style === 'red' || style === 'green').map(({ text }) => text),
    ].join('\n');
    if (before && after && ASKED.includes(part) && edit.length <= EDIT_CHARS) {
      const first = this.edits.get(edit);
      if (first !== undefined) return [[{ text: `  ${part}: the same edit as in call ${first}` }]];
      this.edits.set(edit, id);
    }
    const lines: Phrase[][] = [[{ text: `  ${part}:` }], [MARGIN]];
    for (const { text, style } of phrases) {
      for (const [at, piece] of text.split('\n').entries()) {
        if (at > 0) lines.push([MARGIN]);
        lines.at(-1)?.push({ text: asTextLine(piece), style });
      }
    }
    return lines;
  }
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
