/** Plain paths, which a snapshot can answer: a name followed by any run of `.field`, `[0]` and `["key"]`. */
import { simpleExpression } from './expression';
import type { Expression } from './expression-tree';

export type WatchStep =
  { kind: 'field'; name: string } | { kind: 'index'; index: number } | { kind: 'key'; key: string };

export interface WatchPath {
  name: string;
  steps: WatchStep[];
}

/** It is read apart, since a variable may be named like one of Python's keywords, and a call's name has a sigil. */
const FIRST_NAME = /^\$?[_\p{XID_Start}]\p{XID_Continue}*/u;

/** Undefined for any other expression. */
export function parseWatchPath(text: string): WatchPath | undefined {
  const path = text.trim();
  const name = FIRST_NAME.exec(path)?.[0];
  if (name === undefined) return undefined;
  const steps: WatchStep[] = [];
  let node = simpleExpression(`_${path.slice(name.length)}`);
  for (; node?.kind === 'field' || node?.kind === 'subscript'; node = node.of) {
    const step = node.kind === 'field' ? ({ kind: 'field', name: node.name } as const) : stepBy(node.key);
    if (!step) return undefined;
    steps.unshift(step);
  }
  return node?.kind === 'name' ? { name, steps } : undefined;
}

function stepBy(key: Expression): WatchStep | undefined {
  const literal = key.kind === 'negative' ? key.of : key;
  if (literal.kind !== 'constant') return undefined;
  const { value } = literal;
  if (typeof value === 'number') return { kind: 'index', index: literal === key ? value : 0 - value };
  return typeof value === 'string' && literal === key ? { kind: 'key', key: value } : undefined;
}

/** Writes a step so that `parseWatchPath` reads it back. A field's name must be an identifier. */
export function formatWatchStep(step: WatchStep): string {
  if (step.kind === 'field') return `.${step.name}`;
  // Python reads each escape that JSON writes, and to the same character.
  return `[${step.kind === 'index' ? step.index : JSON.stringify(step.key)}]`;
}
