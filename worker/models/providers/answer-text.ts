/** Finds the answer in a model's text, where that can be done without guessing. */
import { parseJson } from '../../../base/json';

/**
 * Splits off leading `<think>` blocks. One that is never closed runs to the end. Text may rightly hold other tags, or
 * a lone closing one, so those count only before JSON: some chat templates write the opening tag into the prompt.
 */
export function withoutThoughts(written: string, wantsJson: boolean): { thoughts: string[]; text: string } {
  const opening = wantsJson ? /^\s*<(think|thinking|thought|reasoning)>/ : /^\s*<(think)>/;
  const thoughts: string[] = [];
  let text = written;
  const split = (start: number, closing: string): void => {
    const end = text.indexOf(closing, start);
    thoughts.push(text.slice(start, end < 0 ? undefined : end));
    // The answer's first line keeps its indentation.
    text = end < 0 ? '' : text.slice(end + closing.length).replace(/^\s*\n|^ +/, '');
  };
  for (let tag; (tag = opening.exec(text));) split(tag[0].length, `</${tag[1]}>`);
  if (wantsJson && text.includes('</think>') && !isJson(unfenced(text))) split(0, '</think>');
  return { thoughts, text };
}

/** The JSON in a text's only code fence. Any other text, or one with an object outside the fence too, stays whole. */
export function unfenced(text: string): string {
  const opening = /(`{3,9}|~{3,9})(?:json[c5]?|[a-z]+(?=\s*[\n{[]))?/i.exec(text);
  if (!opening || isJson(text)) return text;
  const start = opening.index + opening[0].length;
  const closing = text.lastIndexOf(opening[1] as string);
  const end = closing < start ? text.length : closing;
  const inner = text.slice(start, end).trim();
  return isJson(inner) && !(text.slice(0, start) + text.slice(end)).includes('{') ? inner : text;
}

function isJson(text: string): boolean {
  return parseJson(text) !== undefined;
}
