import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROVIDERS } from '../../base/providers';
import { ROOT } from '../support';

const codeIn = (text: string) => [...text.matchAll(/`(.+?)`/g)].map(([, code]) => code);

/** `<PREFIX>_BASE_URL` holds for all, so a row need not name it. */
function withOwnVariable(prefix: string, sources: string[]): string[] {
  if (prefix.startsWith('gateway/')) return sources;
  return [...new Set([`${prefix.toUpperCase().replace('-', '_')}_BASE_URL`, ...sources])];
}

test("the manual's table has every prefix, with the variables and the default URL that the code has", () => {
  const page = readFileSync(join(ROOT, 'docs', 'providers.md'), 'utf8');
  const rows = /^## Prefixes$([^]*?)^## /m.exec(page)![1].match(/^\| `.*/gm)!;
  const routes = codeIn(/has the routes([^.]*)/.exec(page)![1]).map((route) => `gateway/${route}`);
  const documented = rows.flatMap((row) => {
    const [, names, key, url] = row.split('|');
    return (names.includes('gateway/') ? routes : codeIn(names)).map((prefix) => [
      prefix,
      { keys: codeIn(key), isOptional: key.includes('optional'), urls: withOwnVariable(prefix, codeIn(url)) },
    ]);
  });
  const actual = Object.entries(PROVIDERS).map(([prefix, provider]) => {
    const { keyVariables: keys, isKeyOptional: isOptional = false, baseUrlVariables, defaultBaseUrl = [] } = provider;
    return [prefix, { keys, isOptional, urls: baseUrlVariables.concat(defaultBaseUrl) }];
  });
  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(actual));
});
