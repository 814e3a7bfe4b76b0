/**
 * The rules for types, slots and targets. Each rule runs once with dummy tokens and results while Chevrotain records
 * the grammar, so whatever looks inside a result, or has an effect, stands in an `ACTION`.
 *
 * The commonest nodes list their fields, since a spread within a literal makes an object slower to build and larger.
 */
import { EmbeddedActionsParser, type IToken } from 'chevrotain';
import * as T from '../lexer/tokens';
import { positionOf } from '../outline';
import type { Annotation, Identifier, Python, Slot, Target, TypeArgument } from '../tree';

export function identifier(token: IToken): Identifier {
  const { line, column } = T.startOf(token);
  return { name: token.image, line, column };
}

export function python(token: IToken): Python {
  return token.payload as Python;
}

export abstract class TypeRules extends EmbeddedActionsParser {
  /** `"[" NAME [":" type] "]"` */
  protected readonly target = this.RULE('target', (): Target => {
    const { line, column } = T.startOf(this.CONSUME(T.OpenBracket));
    const name = this.CONSUME(T.Name).image;
    const type = this.OPTION(() => this.SUBRULE(this.annotation));
    this.CONSUME(T.CloseBracket);
    return type ? { kind: 'target', name, line, column, type } : { kind: 'target', name, line, column };
  });

  /** `"(" [list(slot)] ")"` */
  protected readonly slots = this.RULE('slots', (): Slot[] => {
    const slots: Slot[] = [];
    this.CONSUME(T.OpenParen);
    this.MANY_SEP({ SEP: T.Comma, DEF: () => slots.push(this.SUBRULE(this.slot)) });
    this.CONSUME(T.CloseParen);
    return slots;
  });

  /** `NAME [":" type] ["=" PY]` */
  private readonly slot = this.RULE('slot', (): Slot => {
    const slot: Slot = identifier(this.CONSUME(T.Name));
    this.OPTION(() => (slot.type = this.SUBRULE(this.annotation)));
    this.OPTION2(() => {
      this.CONSUME(T.Equals);
      slot.default = python(this.CONSUME(T.Inline));
    });
    return slot;
  });

  /** `":" type` */
  protected readonly annotation = this.RULE('annotation', (): Annotation => {
    this.CONSUME(T.Colon);
    return this.SUBRULE(this.type);
  });

  /** `PY | union` */
  protected readonly type = this.RULE('type', (): Annotation =>
    this.OR<Annotation>({
      ERR_MSG: 'a type',
      DEF: [{ ALT: () => python(this.CONSUME(T.Inline)) }, { ALT: () => this.SUBRULE(this.union) }],
    }),
  );

  /** `term {"|" term}` */
  private readonly union = this.RULE('union', (): Annotation => {
    const first = this.SUBRULE(this.term);
    const members = [first];
    this.MANY(() => {
      this.CONSUME(T.Pipe);
      members.push(this.SUBRULE2(this.term));
    });
    return members.length === 1 ? first : { kind: 'union', ...positionOf(first), members };
  });

  /** `NAME ["[" list(typeArgument) "]"]` */
  private readonly term = this.RULE('term', (): Annotation => {
    const { name, line, column } = identifier(this.CONSUME(T.Name));
    const term: Annotation = { kind: 'typeName', name, line, column };
    this.OPTION(() => {
      this.CONSUME(T.OpenBracket);
      const list = [this.SUBRULE(this.typeArgument)];
      this.MANY(() => {
        this.CONSUME(T.Comma);
        list.push(this.SUBRULE2(this.typeArgument));
      });
      this.CONSUME(T.CloseBracket);
      term.arguments = list;
    });
    return term;
  });

  /** `type | STRING | NUMBER | "..."` */
  private readonly typeArgument = this.RULE('typeArgument', (): TypeArgument =>
    this.OR<TypeArgument>({
      ERR_MSG: 'a type, a string or a number',
      DEF: [
        { ALT: () => this.SUBRULE(this.type) },
        { ALT: () => ({ kind: 'constant', source: this.CONSUME(T.Constant).image }) },
      ],
    }),
  );
}
