/** What `doctor` reports, and how it is printed. */
import { OUTPUT_MARKER, type Secrets } from '../../base/secrets';
import { asTextLine } from '../client/plain-text';

export interface Finding {
  facts: string[];
  /** What only some programs need. */
  advice?: string[];
  /** What makes a launch or a call fail. */
  problem?: string;
}

/** Gives whether none has a problem. */
export function printFindings(findings: Record<string, Finding>, secrets: Secrets): boolean {
  const width = Math.max(...Object.keys(findings).map(({ length }) => length)) + 2;
  for (const [heading, { facts, advice = [], problem }] of Object.entries(findings)) {
    const texts = [...facts, ...advice.map((text) => `To do: ${text}`), ...(problem ? [`Problem: ${problem}`] : [])];
    texts
      .flatMap((text) => secrets.mask(text, OUTPUT_MARKER).split('\n'))
      .forEach((line, index) => console.log((index === 0 ? heading : '').padEnd(width) + asTextLine(line)));
  }
  return Object.values(findings).every(({ problem }) => !problem);
}
