import {
  defaultParserErrorProvider,
  type IOrAlt,
  type IParserErrorMessageProvider,
  type IRecognitionException,
  isRecognitionException,
  type IToken,
  tokenLabel,
} from 'chevrotain';
import { limits } from '../../base/limits';
import * as T from '../lexer/tokens';
import type { Form, Layout, Line } from '../outline';
import { describeCharacter, quote, type Reporter } from '../reporter';
import { DirectiveRules } from './directive-rules';
import { identifier } from './type-rules';

const outputFieldHint = "An output field is '[name]' or '[name: type]'. Write '\\[' and '\\]' for the characters.";

function describe(token: IToken | undefined): string {
  if (!token) return tokenLabel(T.LineEnd);
  if (token.tokenType === T.Name || token.tokenType === T.Operator) return quote(token.image);
  return token.tokenType === T.Stray ? describeCharacter(token.image) : tokenLabel(token.tokenType);
}

/** Chevrotain's own messages name its rules and quote whole tokens. Each `ERR_MSG` of a choice is a noun phrase. */
const messages: IParserErrorMessageProvider = {
  ...defaultParserErrorProvider,
  buildMismatchTokenMessage: ({ expected, actual }) =>
    `Expected ${tokenLabel(expected)}, but found ${describe(actual)}.`,
  buildNoViableAltMessage: ({ customUserDescription, actual }) =>
    `Expected ${customUserDescription}, but found ${describe(actual[0])}.`,
};

/** An LL(1) grammar of lines and blocks. A line with an error becomes a `broken` line, and its block is still read. */
export class KediParser extends DirectiveRules {
  private failures = 0;
  private forms?: IOrAlt<Form>[];

  /** Validating the grammar is slow, so only a test asks for it. */
  constructor({ validate = false } = {}) {
    super(T.vocabulary, { maxLookahead: 1, skipValidations: !validate, errorMessageProvider: messages });
    this.performSelfAnalysis();
  }

  /** The top-level lines of one file, each parsed when it is asked for. One outline at a time may be in progress. */
  *outline(batches: Iterable<IToken[]>, reporter: Reporter): Generator<Line> {
    this.reporter = reporter;
    this.failures = 0;
    for (const tokens of batches) {
      this.input = tokens;
      yield* this.lines();
    }
    this.input = [];
  }

  /** `{line}` */
  private readonly lines = this.RULE('lines', (): Line[] => {
    const lines: Line[] = [];
    this.MANY(() => lines.push(this.SUBRULE(this.line)));
    return lines;
  });

  /** `form NL [INDENT lines DEDENT]` */
  private readonly line = this.RULE('line', (): Line => {
    const layout = this.CONSUME(T.LineStart).payload as Layout;
    const form = this.recovering(layout, () => {
      const parsed = this.SUBRULE(this.form);
      this.CONSUME(T.LineEnd);
      return parsed;
    });
    const children = this.OPTION(() => {
      this.CONSUME(T.Indent);
      const lines = this.SUBRULE(this.lines);
      this.CONSUME(T.Dedent);
      return lines;
    });
    return this.ACTION(() => Object.assign(layout, { form, children: children ?? [] }));
  });

  private readonly form = this.RULE('form', (): Form =>
    this.OR(
      (this.forms ??= [
        this.broken,
        this.procedure,
        this.typeDefinition,
        this.suite,
        this.binding,
        this.returnLine,
        this.prompt,
        this.row,
        this.field,
        this.item,
        this.plainDirective,
        this.textDirective,
        this.namedDirective,
        this.settingDirective,
        this.importDirective,
        this.outputDirective,
        this.metricDirective,
        this.forDirective,
        this.taskDirective,
        this.awaitDirective,
      ].map((rule) => ({ ALT: () => this.SUBRULE(rule) }))),
    ),
  );

  private readonly broken = this.RULE('broken', (): Form => {
    this.CONSUME(T.Broken);
    return { kind: 'broken' };
  });

  /** `"@" NAME slots ["->" type] ":"` */
  private readonly procedure = this.RULE('procedure', (): Form => {
    this.CONSUME(T.Procedure);
    const name = identifier(this.CONSUME(T.Name));
    const parameters = this.SUBRULE(this.slots);
    const returns = this.OPTION(() => {
      this.CONSUME(T.Arrow);
      return this.SUBRULE(this.type);
    });
    this.CONSUME(T.Colon);
    return { kind: 'procedure', name, parameters, returns };
  });

  /** `"~" NAME slots` */
  private readonly typeDefinition = this.RULE('typeDefinition', (): Form => {
    this.CONSUME(T.TypeDefinition);
    return { kind: 'type', name: identifier(this.CONSUME(T.Name)), fields: this.SUBRULE(this.slots) };
  });

  /** `"@" NAME ":" NAME ":"` */
  private readonly suite = this.RULE('suite', (): Form => {
    this.CONSUME(T.Suite);
    const word = identifier(this.CONSUME(T.Name));
    const name = this.SUBRULE(this.label);
    this.CONSUME(T.Colon);
    return { kind: 'suite', word, name };
  });

  /** `target ("=" | ":=" | "<<") text` */
  private readonly binding = this.RULE('binding', (): Form => {
    this.CONSUME(T.Binding);
    const target = this.SUBRULE(this.target);
    return { kind: 'binding', target, operator: this.CONSUME(T.Operator).image, value: this.SUBRULE(this.text) };
  });

  /** `"=" text` */
  private readonly returnLine = this.RULE('returnLine', (): Form => {
    this.CONSUME(T.Return);
    return { kind: 'return', value: this.SUBRULE(this.text) };
  });

  /** `">>" text` */
  private readonly prompt = this.RULE('prompt', (): Form => {
    this.CONSUME(T.Prompt);
    return { kind: 'prompt', value: this.SUBRULE(this.text) };
  });

  /** `text` */
  private readonly row = this.RULE('row', (): Form => {
    this.CONSUME(T.Row);
    return { kind: 'row', value: this.SUBRULE(this.text) };
  });

  /** `NAME ":" [setting]` */
  private readonly field = this.RULE('field', (): Form => {
    this.CONSUME(T.Field);
    const name = identifier(this.CONSUME(T.Name));
    this.CONSUME(T.Colon);
    return { kind: 'field', name, value: this.OPTION(() => this.SUBRULE(this.setting)) };
  });

  /** `setting` */
  private readonly item = this.RULE('item', (): Form => {
    this.CONSUME(T.Item);
    return { kind: 'item', value: this.SUBRULE(this.setting) };
  });

  /** Chevrotain's own recovery invents and drops tokens, which turns one error into several. */
  private recovering(layout: Layout, parseLine: () => Form): Form {
    if (this.failures < limits.diagnostics) {
      try {
        return parseLine();
      } catch (error) {
        if (!(error instanceof Error && isRecognitionException(error))) throw error;
        const { token, message, context } = error as IRecognitionException;
        const hint = context.ruleStack.includes('text') ? outputFieldHint : layout.usage;
        this.reporter.report(T.startOf(token), message, hint);
        this.failures++;
      }
    }
    while (this.LA(1).tokenType !== T.LineEnd) this.SKIP_TOKEN();
    this.SKIP_TOKEN();
    return { kind: 'broken' };
  }
}
