/** The launch's `promptWords`: a JSON file that replaces some of the words around a program's text. */
import * as z from 'zod/mini';
import { DEFAULT_WORDS, GAPS_SLOT, PROBLEMS_SLOT, type PromptWords, TEXT_SLOT } from '../../base/prompt-words';
import { badWordsFile, messageOf } from '../failures';
import { checkSchema, describeProblem } from '../schema-check';
import { readSettingsFile } from '../settings-file';

const SLOTS = [TEXT_SLOT, GAPS_SLOT, PROBLEMS_SLOT];
const NAMES = Object.keys(DEFAULT_WORDS);

/** A text may use the slots that its default uses. Other braces are text, as in an example of JSON. */
function textSchema(usual: string): z.ZodMiniType<string> {
  const absent = SLOTS.filter((slot) => !usual.includes(slot));
  const schema = z.string().check(
    ...absent.map((slot) => z.refine<string>((text) => !text.includes(slot), `cannot hold ${slot}`)),
    z.refine((text) => !usual.includes(TEXT_SLOT) || text.split(TEXT_SLOT).length === 2, `must hold ${TEXT_SLOT} once`),
    z.refine((text) => usual !== DEFAULT_WORDS.repair || text.trim() !== '', 'must not be empty'),
  );
  return z._default(schema, usual);
}

const wordsSchema = z.strictObject(
  Object.fromEntries(Object.entries(DEFAULT_WORDS).map(([name, usual]) => [name, textSchema(usual)])),
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `has the unknown field "${issue.keys.join('", "')}" (the fields are ${NAMES.join(', ')})`
        : undefined,
  },
);

export async function readWordsFile(path: string): Promise<PromptWords> {
  const content = await readSettingsFile(path).catch((error: NodeJS.ErrnoException) => {
    throw badWordsFile(error.code ? `${path} cannot be read (${error.code})` : messageOf(error).replace(/\.$/, ''));
  });
  if (content === undefined) throw badWordsFile(`There is no file at ${path}`);
  return checkSchema(wordsSchema, content, (problems) =>
    badWordsFile(`${path} is not valid: ${problems.map((each) => describeProblem(each, 'it')).join('; ')}`),
  ) as PromptWords;
}
