/** Puts the run's words around a program's text. Recordings match on the result. */
import { DEFAULT_WORDS, GAPS_SLOT, PROBLEMS_SLOT, TEXT_SLOT } from '../../base/prompt-words';
import { type Attachment, closingTag, openingTag, standIn } from './media';

/** What stands before and after the program's text in the user message. */
type Surroundings = [before: string, after: string];

export function surroundingsOf(pattern: string, gaps: string[] = []): Surroundings {
  return pattern.split(TEXT_SLOT).map((side) => side.split(GAPS_SLOT).join(gaps.join(', '))) as Surroundings;
}

export function attachmentsElement(attachments: Attachment[]): string {
  const documents = attachments.map(
    (each) => openingTag(each) + (each.native ? standIn(each) : each.content) + closingTag(each),
  );
  return documents.length > 0 ? `<attachments>\n${documents.join('')}</attachments>\n\n` : '';
}

export function repairMessage(problems: string[], repair = DEFAULT_WORDS.repair): string {
  return repair.split(PROBLEMS_SLOT).join(problems.map((problem) => `- ${problem}`).join('\n'));
}
