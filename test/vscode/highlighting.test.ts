/** The grammar under VS Code's own tokenizer. */
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import kedi from '../../extensions/vscode/kedi.tmLanguage.json';
import { parse } from '../../grammar/parse';
import { ROOT } from '../support';

/** Stands in for the editor's grammar, with a rule that would run past the end of its fragment if it could. */
const python = { scopeName: 'source.python', patterns: [{ name: 'string.python', begin: '"', end: '"' }] };

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
const grammar = (await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => (scope === python.scopeName ? python : kedi),
}).loadGrammar(kedi.scopeName))!;

/** The innermost scope of each token, by its text. */
function scopesOf(source: string): Record<string, string> {
  let stack = textmate.INITIAL;
  const entries = source.split(/\r?\n/).flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => [line.slice(startIndex, endIndex).trim(), scopes.at(-1)]);
  });
  return Object.fromEntries(entries);
}

test('names stand out from prose', () => {
  expect(scopesOf('@ask(topic: Topic):\n  >> Is <land> big \\# [size: int] # why')).toMatchObject({
    ask: 'entity.name.function.kedi',
    topic: 'variable.parameter.kedi',
    Topic: 'entity.name.type.kedi',
    '>>': 'keyword.control.prompt.kedi',
    Is: kedi.scopeName,
    land: 'variable.other.constant.kedi',
    '\\#': 'constant.character.escape.kedi',
    size: 'entity.name.tag.capture.kedi',
    int: 'entity.name.type.kedi',
    '# why': 'comment.line.number-sign.kedi',
  });
});

test('Python ends with its backtick or fence, even inside a string', () => {
  expect(scopesOf('= `a + "b` one\n```\nc + "d\n```\ntwo')).toMatchObject({
    'a +': 'meta.embedded.inline.python',
    b: 'string.python',
    one: kedi.scopeName,
    'c +': 'meta.embedded.block.python',
    d: 'string.python',
    two: kedi.scopeName,
  });
});

test('no valid program leaves a construct open', () => {
  const valid = ['examples', 'test/conformance/cases', 'test/grammar/programs']
    .flatMap((dir) => readdirSync(join(ROOT, dir), { recursive: true }).map((name) => join(ROOT, dir, `${name}`)))
    .filter((path) => path.endsWith('.kedi'))
    .map((path) => readFileSync(path, 'utf8'))
    .filter((source) => parse(source, 'main.kedi').diagnostics.length === 0);
  expect(valid.length).toBeGreaterThan(50);
  expect(valid.filter((source) => scopesOf(`${source}\nthe end`)['the end'] !== kedi.scopeName)).toEqual([]);
});
