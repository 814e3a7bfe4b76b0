/** Checks which segments a text may hold where it stands, and joins the rows of prompts and instructions. */
import { type FormOf, type Line, type Phrase, positionOf } from '../outline';
import { expressionOf } from '../parser/text-rules';
import { isPythonStatement } from '../python-statements';
import { quote } from '../reporter';
import type { Expression, Prompt, Python, Segment, Text } from '../tree';
import { collect, type Context, type Siblings } from './context';

/** `name` is how messages call the place. */
interface Place {
  name: string;
  outputFields: boolean;
  references: boolean;
}

export const places = {
  value: { name: 'a value', outputFields: true, references: false },
  show: { name: "'> show:'", outputFields: false, references: false },
  invoke: { name: "a '<<' prompt", outputFields: false, references: true },
  claim: { name: 'a claim', outputFields: false, references: true },
  prompt: { name: 'a prompt', outputFields: true, references: true },
  task: { name: "a task's prompt", outputFields: true, references: false },
  message: { name: 'a message to a task', outputFields: false, references: false },
  instructions: { name: 'instructions', outputFields: false, references: false },
  auto: { name: "'> auto:'", outputFields: true, references: false },
} satisfies Record<string, Place>;

/** Visits segments in source order, those within call arguments too. */
function visit(segments: Segment[], see: (segment: Segment, inArgument: boolean) => void, inArgument = false): void {
  for (const segment of segments) {
    see(segment, inArgument);
    const value = segment.kind === 'reference' ? segment.value : segment;
    if (value.kind !== 'call') continue;
    for (const argument of value.arguments) if (argument.kind === 'text') visit(argument.segments, see, true);
  }
}

export function buildText(context: Context, { text }: Phrase, place: Place): Text {
  if (text.segments.length === 0) context.refuse(text, 'The text is missing.', 'The empty string is written `""`.');
  visit(text.segments, (segment, inArgument) => {
    if (segment.kind === 'target' && !place.outputFields) {
      const hint = "Write <name> to insert a variable, '\\[' and '\\]' for the characters, or '>>' to ask a model.";
      context.refuse(segment, `An output field cannot stand in ${place.name}.`, hint);
    } else if (segment.kind === 'reference' && (inArgument || !place.references)) {
      const hint = "Only '>>', '<<' and claims take references. Write <name> to insert the value as text.";
      context.refuse(segment, `A reference cannot stand in ${inArgument ? 'an argument' : place.name}.`, hint);
    }
  });
  return text;
}

export function buildValue(context: Context, phrase: Phrase, place: Place = places.value): Expression {
  buildText(context, phrase, place);
  return expressionOf(phrase);
}

export function buildCondition(context: Context, line: Line, { value, colon }: FormOf<'textual'>): Expression {
  const { text, firstBarePython } = value;
  const last = text.segments.at(-1);
  const hint = `Write '> ${line.word}: \`python\`:', or a claim for a model to judge, with no closing colon.`;
  if (colon) return expressionOf(value);
  if (!last) context.refuse(text, 'The condition is missing.', hint);
  else if (last === firstBarePython && text.segments.length === 1) {
    context.refuse(last, "A Python condition must be followed by ':'.", line.usage);
  } else if (firstBarePython) {
    context.refuse(
      firstBarePython,
      'A claim cannot hold Python in bare backticks.',
      `${hint} In a claim, write <\`python\`>.`,
    );
  } else if (last.kind === 'literal' && last.text.endsWith(':'))
    context.refuse(text, "A claim cannot end in ':'.", hint);
  return buildText(context, value, places.claim);
}

/** The fragment or fence that is all of a line. */
export function lonePython({ form }: Line): Python | undefined {
  const value = form.kind === 'row' ? expressionOf(form.value) : undefined;
  return value?.kind === 'python' ? value : undefined;
}

/** Takes the lines that go on a prompt. A broken line is passed over, as it may have been meant as a row. */
export function takeRows(siblings: Siblings): Line[] {
  const isRow = (line: Line): boolean => {
    const python = lonePython(line);
    if (python) return python.form === 'inline' && !isPythonStatement(python.source);
    return line.form.kind === 'row' || (line.form.kind === 'broken' && !line.word && line.children.length === 0);
  };
  const rows: Line[] = [];
  for (let row; (row = siblings.takeIf(isRow));) rows.push(row);
  return rows;
}

/** Joins lines of text with line feeds, and keeps the blank lines between them. */
export function joinRows(context: Context, start: Line, rows: Line[], place: Place): Text {
  const segments: Segment[] = [];
  const append = (segment: Segment): void => {
    const last = segments.at(-1);
    if (segment.kind === 'literal' && last?.kind === 'literal') last.text += segment.text;
    else segments.push(segment);
  };
  let position;
  for (const { form, blankLinesBefore } of rows) {
    if (form.kind !== 'row' && form.kind !== 'prompt') continue;
    if (position) append({ kind: 'literal', text: '\n'.repeat(1 + blankLinesBefore) });
    position ??= positionOf(form.value.text);
    buildText(context, form.value, place).segments.forEach(append);
  }
  return { kind: 'text', ...(position ?? positionOf(start)), segments };
}

export function buildPrompt(context: Context, line: Line, siblings: Siblings, place: Place = places.prompt): Prompt {
  const text = joinRows(context, line, [line, ...takeRows(siblings)], place);
  const captures = new Set<string>();
  visit(text.segments, (segment) => {
    const value = segment.kind === 'reference' ? segment.value : segment;
    if (value.kind === 'target') {
      if (captures.has(value.name)) {
        context.refuse(value, `The output field ${quote(value.name)} is repeated.`, 'Give each field its own name.');
      }
      captures.add(value.name);
      if (place === places.prompt) context.variableNames.add(value.name);
    } else if (value.kind === 'name' && captures.has(value.name)) {
      const message = `${quote(value.name)} is read in the same prompt that asks for it.`;
      context.refuse(value, message, "It has no value until the model answers. Read it in a new '>>' prompt.");
    }
  });
  return { kind: 'prompt', ...positionOf(line), text };
}

/** The body of `> optimize:`, `> task`, `> send:` or `> interrupt:`. */
export function buildOnlyPrompt(context: Context, header: Line, place: Place): Prompt | undefined {
  const prompts = collect(context.block(header), (line, siblings) => {
    if (line.form.kind === 'prompt') return buildPrompt(context, line, siblings, place);
    takeRows(siblings);
    return context.misplaced(line, `'> ${header.word}:' holds only a prompt.`, "Start the prompt with '>>'.");
  });
  return context.single(header, prompts, 'prompt');
}

export function buildInstructions(context: Context, line: Line, phrase: Phrase): Text {
  const inline = phrase.text.segments.length > 0;
  const rows = inline ? [] : context.block(line);
  const phrases = inline ? [phrase] : rows.flatMap(({ form }) => (form.kind === 'row' ? [form.value] : []));
  for (const { text, firstBarePython } of phrases) {
    const call = text.segments.find((segment) => segment.kind === 'call');
    if (call)
      context.refuse(call, 'Instructions cannot call a procedure.', 'Bind the result first and insert it as <name>.');
    if (firstBarePython) {
      const hint = 'Write <`python`> to insert a value, or \\` for a backtick.';
      context.refuse(firstBarePython, 'Instructions cannot hold Python in bare backticks.', hint);
    }
  }
  return inline ? buildText(context, phrase, places.instructions) : joinRows(context, line, rows, places.instructions);
}
