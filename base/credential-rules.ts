/** Secretlint's rules for providers' keys. They are synchronous; only its own runner is not. */

type Range = [start: number, end: number];

interface Scanner {
  file(source: { content: string }): void;
}

/** The part of a rule's interface that the rules in use need. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): Scanner;
}

/** These read files, addresses, comments or several lines, and only single words are given here. */
const NOT_FOR_WORDS = /-(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;

let found: Range[] = [];
let scanners: Scanner[] | undefined;

/** The first call loads the rules. */
export function providerKeysIn(content: string): Range[] {
  found = [];
  for (const scanner of (scanners ??= loadScanners())) scanner.file({ content });
  return found;
}

function loadScanners(): Scanner[] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- masking cannot wait for an import
  const { rules } = require('@secretlint/secretlint-rule-preset-recommend') as { rules: Rule[] };
  const context = { createTranslator: () => () => '', report: ({ range }: { range: Range }) => found.push(range) };
  return rules.filter(({ meta }) => !NOT_FOR_WORDS.test(meta.id)).map((rule) => rule.create(context, {}));
}
