import type { IOrAlt } from 'chevrotain';
import * as T from '../lexer/tokens';
import type { Phrase } from '../outline';
import { Reporter } from '../reporter';
import type { Call, Expression, Name, Position, Python, Segment } from '../tree';
import { python, TypeRules } from './type-rules';

/** A lone fragment yields a native value, and anything more is text. */
export function expressionOf({ text, firstBarePython }: Phrase): Expression {
  return firstBarePython && text.segments.length === 1 ? firstBarePython : text;
}

export abstract class TextRules extends TypeRules {
  protected reporter = new Reporter();

  private readonly segments: IOrAlt<Segment>[] = [
    { ALT: () => ({ kind: 'literal', text: this.CONSUME(T.Run).image }) },
    { ALT: () => this.SUBRULE(this.substitution) },
    { ALT: () => this.SUBRULE(this.reference) },
    { ALT: () => this.SUBRULE(this.target) },
    { ALT: () => python(this.CONSUME(T.Inline)) },
    { ALT: () => python(this.CONSUME(T.Fence)) },
  ];

  /** `{TEXT | substitution | reference | target | PY}`. The lexer gives a fence only as a whole value. */
  protected readonly text = this.RULE('text', (): Phrase => {
    const { line, column } = T.startOf(this.LA(1));
    const segments: Segment[] = [];
    let firstBarePython: Python | undefined;
    this.MANY(() => {
      const { tokenType } = this.LA(1);
      const segment = this.OR(this.segments);
      if (tokenType === T.Inline || tokenType === T.Fence) firstBarePython ??= segment as Python;
      segments.push(segment);
    });
    return { text: { kind: 'text', line, column, segments }, firstBarePython };
  });

  /** `"<" (PY | nameOrCall) ">"` */
  private readonly substitution = this.RULE('substitution', (): Segment => {
    const start = T.startOf(this.CONSUME(T.OpenAngle));
    const segment = this.OR<Segment>([
      { ALT: () => python(this.CONSUME(T.Inline)) },
      { ALT: () => this.SUBRULE(this.nameOrCall, { ARGS: [start] }) },
    ]);
    this.CONSUME(T.CloseAngle);
    return segment;
  });

  /** `"<<" nameOrCall ">>"` */
  private readonly reference = this.RULE('reference', (): Segment => {
    const start = T.startOf(this.CONSUME(T.OpenReference));
    const value = this.SUBRULE(this.nameOrCall, { ARGS: [start] });
    this.CONSUME(T.CloseReference);
    return { kind: 'reference', ...start, value };
  });

  /** `NAME ["(" list(text) ")"]` */
  private readonly nameOrCall = this.RULE('nameOrCall', (start: Position): Name | Call => {
    const name = this.CONSUME(T.Name).image;
    const callArguments = this.OPTION(() => {
      this.CONSUME(T.OpenParen);
      const phrases = [this.SUBRULE(this.text)];
      this.MANY(() => {
        this.CONSUME(T.Comma);
        phrases.push(this.SUBRULE2(this.text));
      });
      this.CONSUME(T.CloseParen);
      return this.ACTION(() => this.argumentsOf(phrases));
    });
    return this.ACTION((): Name | Call => {
      const { line, column } = start;
      return callArguments
        ? { kind: 'call', name, line, column, arguments: callArguments }
        : { kind: 'name', name, line, column };
    });
  });

  private argumentsOf(phrases: Phrase[]): Expression[] {
    if (phrases.length === 1 && phrases[0]?.text.segments.length === 0) return [];
    return phrases.map((phrase) => {
      const { text, firstBarePython } = phrase;
      if (text.segments.length === 0) {
        this.reporter.report(text, 'This argument is empty.', 'Remove the comma, or pass the empty string as `""`.');
      } else if (firstBarePython && text.segments.length > 1) {
        const hint = 'To insert its value into the text of the argument, write <`python`>.';
        this.reporter.report(firstBarePython, 'Python in bare backticks must be the whole argument.', hint);
      }
      return expressionOf(phrase);
    });
  }
}
