import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { files, version } from '../../package.json';
import { ROOT } from '../support';

const MANUAL = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
const PAGES = ['README.md', 'CHANGELOG.md', 'examples/README.md', ...MANUAL];

const proseOf = (path: string) => readFileSync(resolve(ROOT, path), 'utf8').replace(/^```[^]*?^```/gm, '');

const linksIn = (page: string) =>
  [
    ...proseOf(page)
      .replace(/``.*?``|`.*?`/g, '')
      .matchAll(/\]\((?!https?:)([^)]+)\)/g),
  ].map(([, link]) => link);

/** As GitHub makes them from headings. */
const anchorsIn = (path: string) =>
  [...proseOf(path).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page: string, link: string): boolean {
  const [file, anchor] = link.split('#');
  const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
  return existsSync(path) && (anchor === undefined || anchorsIn(path).includes(anchor));
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const broken = PAGES.flatMap((page) =>
    linksIn(page).flatMap((link) => (leadsSomewhere(page, link) ? [] : `${page}: ${link}`)),
  );
  expect(broken).toEqual([]);
});

test('the README lists every page of the manual', () => {
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(MANUAL));
});

test('the package holds a changelog with an entry for its version', () => {
  expect(files).toContain('CHANGELOG.md');
  expect(proseOf('CHANGELOG.md')).toMatch(new RegExp(`^## ${version}\\b`, 'm'));
});

test('the manual stays short', () => {
  const words = MANUAL.flatMap((page) => readFileSync(join(ROOT, page), 'utf8').match(/\S+/g)!);
  expect(words.length).toBeLessThan(18_000);
});
