/** The titled blocks that the details are made of. */
import { button, type Child, element, span } from '../elements';

export interface Extras {
  /** The text, with marks. */
  body?: Child[];
  action?: Child;
  facts?: (string | number | false | undefined)[];
  /** What stands between the heading and the text. */
  lead?: Child;
  problem?: string;
  className?: string;
}

/** Undefined when there is neither a text nor a fact. */
export type MakeSection = (title: string, text: string | undefined, extras?: Extras) => Child;

export function sectionMaker(copy: (text: string) => void): MakeSection {
  return (title, text, { body, action, facts, lead, problem, className = '' } = {}) => {
    if (text === undefined && !facts) return undefined;
    const copier = text !== undefined && button('Copy', `Copy ${title.toLowerCase()}`, () => copy(text));
    const heading = span('title', title, facts && span('facts', facts.filter(Boolean).join(' · ')));
    return element(
      'section',
      { ariaLabel: title, className },
      element('h3', {}, heading, action, copier),
      lead,
      text !== undefined && element('pre', {}, ...(body ?? [text])),
      problem && element('p', { className: 'problem' }, problem),
    );
  };
}
