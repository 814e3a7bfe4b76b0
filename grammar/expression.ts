/**
 * Recognises the simple expressions that need no trip to CPython: plain paths, and operators on scalars. The language
 * itself is CPython's, so what is not recognised here may still be valid.
 */
import { EmbeddedActionsParser, Lexer, type ParserMethod, type TokenType } from 'chevrotain';
import { limits } from '../base/limits';
import * as T from './expression-tokens';
import type { Arithmetic, Comparison, Expression } from './expression-tree';

type Rule = ParserMethod<[], Expression>;

const CONSTANTS: Record<string, boolean | null> = { None: null, True: true, False: false };

const NOT_SIMPLE = new Error('This is no simple expression.');

function giveUp(): never {
  throw NOT_SIMPLE;
}

function integer(image: string): Expression {
  const value = Number(image.replaceAll('_', ''));
  return Number.isSafeInteger(value) ? { kind: 'constant', value } : giveUp();
}

function comparator(image: string, right: Expression): Comparison {
  const isSingleton = right.kind === 'constant' && (right.value === null || typeof right.value === 'boolean');
  if (image.startsWith('is') && !isSingleton) giveUp();
  return image.replace(/\s+/, ' ') as Comparison;
}

export class ExpressionParser extends EmbeddedActionsParser {
  private readonly lexer = new Lexer(T.expressionTokens, {
    positionTracking: 'onlyOffset',
    recoveryEnabled: false,
    skipValidations: true,
  });

  private takesCalls = false;

  /** Validating the grammar is slow, so only a test asks for it. */
  constructor({ validate = false } = {}) {
    super(T.expressionTokens, { maxLookahead: 1, skipValidations: !validate });
    this.performSelfAnalysis();
  }

  read(text: string, takesCalls = false): Expression {
    this.takesCalls = takesCalls;
    const { tokens, errors } = this.lexer.tokenize(text);
    if (errors[0]) giveUp();
    let depth = 0;
    for (const { image } of tokens) {
      depth += Number(image === '(' || image === '[') - Number(image === ')' || image === ']');
      if (depth > limits.nesting) giveUp();
    }
    this.input = tokens;
    const expression = this.expression();
    return this.errors[0] ? giveUp() : expression;
  }

  /** `operand {operator operand}`, grouped from the left. */
  private chain(name: string, token: TokenType, operand: () => Rule): Rule {
    return this.RULE(name, (): Expression => {
      let left = this.SUBRULE(operand());
      this.MANY(() => {
        const { image } = this.CONSUME(token);
        const right = this.SUBRULE2(operand());
        left =
          image === 'and' || image === 'or'
            ? { kind: image, left, right }
            : { kind: 'arithmetic', operator: image as Arithmetic, left, right };
      });
      return left;
    });
  }

  /** `disjunction ["if" disjunction "else" expression]` */
  private readonly expression: Rule = this.RULE('expression', (): Expression => {
    const chosen = this.SUBRULE(this.disjunction);
    const conditional = this.OPTION((): Expression => {
      this.CONSUME(T.If);
      const condition = this.SUBRULE2(this.disjunction);
      this.CONSUME(T.Else);
      return { kind: 'conditional', condition, chosen, otherwise: this.SUBRULE(this.expression) };
    });
    return conditional ?? chosen;
  });

  private readonly disjunction: Rule = this.chain('disjunction', T.Or, () => this.conjunction);
  private readonly conjunction: Rule = this.chain('conjunction', T.And, () => this.inversion);
  private readonly sum: Rule = this.chain('sum', T.Sign, () => this.term);
  private readonly term: Rule = this.chain('term', T.Product, () => this.factor);

  /** `"not" inversion | comparison` */
  private readonly inversion: Rule = this.RULE('inversion', () =>
    this.OR<Expression>([
      { ALT: () => (this.CONSUME(T.Not), { kind: 'not', of: this.SUBRULE(this.inversion) }) },
      { ALT: () => this.SUBRULE(this.comparison) },
    ]),
  );

  /** `sum {comparator sum}` */
  private readonly comparison: Rule = this.RULE('comparison', (): Expression => {
    const first = this.SUBRULE(this.sum);
    const rest: { operator: Comparison; right: Expression }[] = [];
    this.MANY(() => {
      const { image } = this.CONSUME(T.Comparator);
      const right = this.SUBRULE2(this.sum);
      this.ACTION(() => rest.push({ operator: comparator(image, right), right }));
    });
    return rest.length > 0 ? { kind: 'comparison', first, rest } : first;
  });

  /** `("+" | "-") factor | primary ["**" factor]` */
  private readonly factor: Rule = this.RULE('factor', () =>
    this.OR<Expression>([
      {
        ALT: () => ({
          kind: this.CONSUME(T.Sign).image === '-' ? 'negative' : 'positive',
          of: this.SUBRULE(this.factor),
        }),
      },
      {
        ALT: () => {
          const left = this.SUBRULE(this.primary);
          const right = this.OPTION(() => (this.CONSUME(T.Power), this.SUBRULE2(this.factor)));
          return right ? { kind: 'arithmetic', operator: '**', left, right } : left;
        },
      },
    ]),
  );

  /** `atom {"." NAME | "[" [expression] {":" [expression]} "]" | "(" items ")"}` */
  private readonly primary: Rule = this.RULE('primary', (): Expression => {
    let of = this.SUBRULE(this.atom);
    this.MANY(() => {
      of = this.OR<Expression>([
        { ALT: () => (this.CONSUME(T.Dot), { kind: 'field', of, name: this.CONSUME(T.Identifier).image }) },
        {
          ALT: () => {
            this.CONSUME(T.OpenBracket);
            const bounds = [this.OPTION(() => this.SUBRULE(this.expression))];
            this.MANY2(() => {
              this.CONSUME(T.Colon);
              bounds.push(this.OPTION2(() => this.SUBRULE2(this.expression)));
            });
            this.CONSUME(T.CloseBracket);
            return this.ACTION(() => {
              if (bounds.length === 1) return { kind: 'subscript', of, key: bounds[0] ?? giveUp() };
              return this.takesCalls && bounds.length <= 3 ? { kind: 'slice', of, bounds } : giveUp();
            });
          },
        },
        {
          ALT: () => {
            this.CONSUME(T.OpenParenthesis);
            const isLength = this.ACTION(() => of.kind === 'name' && of.name === 'len');
            this.ACTION(() => isLength || this.takesCalls || giveUp());
            const { items } = this.SUBRULE(this.items);
            this.CONSUME(T.CloseParenthesis);
            return this.ACTION(() => {
              if (!isLength) return { kind: 'call', of, given: items };
              return items[0] && !items[1] ? { kind: 'len', of: items[0] } : giveUp();
            });
          },
        },
      ]);
    });
    return of;
  });

  /** `literal | NAME | "(" items ")" | "[" items "]"` */
  private readonly atom: Rule = this.RULE('atom', () =>
    this.OR<Expression>([
      { ALT: () => ({ kind: 'constant', value: CONSTANTS[this.CONSUME(T.Constant).image] ?? null }) },
      { ALT: () => ({ kind: 'float', text: this.CONSUME(T.FloatLiteral).image.replaceAll('_', '') }) },
      {
        ALT: () => {
          const { image } = this.CONSUME(T.IntegerLiteral);
          return this.ACTION(() => integer(image));
        },
      },
      {
        ALT: () => ({
          kind: 'constant',
          value: T.stringValue(this.CONSUME(T.StringLiteral).image) ?? giveUp(),
        }),
      },
      { ALT: () => ({ kind: 'name', name: this.CONSUME(T.Identifier).image }) },
      {
        ALT: () => {
          this.CONSUME(T.OpenParenthesis);
          const { items, hasComma } = this.SUBRULE(this.items);
          this.CONSUME(T.CloseParenthesis);
          return this.ACTION(() => (items[0] && !hasComma ? items[0] : { kind: 'tuple', items }));
        },
      },
      {
        ALT: () => {
          this.CONSUME(T.OpenBracket);
          const { items } = this.SUBRULE2(this.items);
          this.CONSUME(T.CloseBracket);
          return { kind: 'list', items };
        },
      },
    ]),
  );

  /** `[expression ["," items]]` */
  private readonly items: ParserMethod<[], { items: Expression[]; hasComma: boolean }> = this.RULE('items', () => {
    const first = this.OPTION(() => {
      const item = this.SUBRULE(this.expression);
      return { item, rest: this.OPTION2(() => (this.CONSUME(T.Comma), this.SUBRULE(this.items))) };
    });
    return this.ACTION(() => ({
      items: first ? [first.item, ...(first.rest?.items ?? [])] : [],
      hasComma: first?.rest !== undefined,
    }));
  });
}

let parser: ExpressionParser | undefined;

function treeOf(text: string, takesCalls: boolean): Expression | undefined {
  if (text.length > limits.expressionChars) return undefined;
  try {
    return (parser ??= new ExpressionParser()).read(text, takesCalls);
  } catch {
    return undefined;
  }
}

/** Undefined for any other text. */
export const simpleExpression = (text: string): Expression | undefined => treeOf(text, false);

/** Also takes slices, and calls without keywords. */
export const expressionWithCalls = (text: string): Expression | undefined => treeOf(text, true);
