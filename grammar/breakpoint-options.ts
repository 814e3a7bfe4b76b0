/** Conditions, hit counts and log messages. An error's message is a clause that never quotes the text. */
import { simpleExpression } from './expression';
import { asPython, endOfExpression, requireShort, requireWellFormed, withFormat } from './expression-text';
import type { DebugExpression, HitCondition, LogMessage } from './expression-tree';

export function parseCondition(text: string): DebugExpression {
  requireShort(text);
  requireWellFormed(text);
  return { source: asPython(text), simple: simpleExpression(text) };
}

export function parseHitCondition(text: string): HitCondition {
  const [, operator = '==', digits] = /^(==|[<>]=?|%)?\s*(\d{1,15})$/.exec(text.trim()) ?? [];
  const count = Number(digits);
  if (count > 0 || (count === 0 && operator.startsWith('>'))) return { operator, count } as HitCondition;
  throw new Error('write a number from 1 up, alone or after ==, >, >=, <, <= or %');
}

export function parseLogMessage(text: string): LogMessage {
  requireShort(text);
  const message: LogMessage = [];
  const parts = /\{\{|\}\}|[{}]|[^{}]+/y;
  for (let part; (part = parts.exec(text)?.[0]);) {
    if (part !== '{' && part !== '}') {
      message.push(part === '{{' || part === '}}' ? part.charAt(0) : part);
      continue;
    }
    const end = endOfExpression(text, parts.lastIndex);
    if (part === '}' || text[end] !== '}')
      throw new Error('a brace has no partner; write {{ or }} for the brace itself');
    message.push(parseCondition(withFormat(text.slice(parts.lastIndex, end))));
    parts.lastIndex = end + 1;
  }
  return message;
}
