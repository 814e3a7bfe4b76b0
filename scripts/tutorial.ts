/** Reads the steps of docs/tutorial.md, so that what is tested and recorded is what a reader types. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A line to type at the shell's prompt or the debugger's. In what it `prints`, a line `...` stands for any lines. */
export interface Command {
  prompt: '$' | '(kedi)';
  text: string;
  prints: string[];
}

/** A change to one line of `TUTORIAL_PROGRAM`. */
export interface Edit {
  before: string;
  after: string;
}

export const TUTORIAL_PROGRAM = 'examples/refund.kedi';

export function tutorialSteps(): (Command | Edit)[] {
  const page = readFileSync(join(import.meta.dirname, '..', 'docs', 'tutorial.md'), 'utf8');
  return [...page.matchAll(/^```(\w+)\r?\n([^]*?)\s*^```/gm)].flatMap(
    ([, language, block = '']): (Command | Edit)[] => {
      if (language === 'diff') {
        const [before = '', after = ''] = block.split(/\r?\n/).map((line) => line.slice(1));
        return [{ before, after }];
      }
      return block.split(/\r?\n(?=\$ |\(kedi\) )/).map((exchange) => {
        const [typed = '', ...prints] = exchange.split(/\r?\n/);
        const prompt = typed.startsWith('$') ? '$' : '(kedi)';
        return { prompt, text: typed.slice(prompt.length + 1), prints };
      });
    },
  );
}
