import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Characters } from '../../worker/models/artifacts/characters';
import { DEFAULT_POLICY } from '../../worker/models/artifacts/policy';
import { pageOf } from '../../worker/models/artifacts/reading';
import { ArtifactSession } from '../../worker/models/artifacts/session';

const SECRET = 'topsecret';
const blank = (text: string) => text.replaceAll(SECRET, '*'.repeat(SECRET.length));

test('pages from either end make up the text, count as Python does, and split no character or secret', () => {
  const pieces = fc.array(fc.constantFrom('a', '😀', '*', '\n', SECRET), { maxLength: 30 });
  fc.assert(
    fc.property(pieces, fc.integer({ min: 1, max: 12 }), fc.boolean(), (parts, size, fromEnd) => {
      const text = parts.join('');
      const pages: string[] = [];
      for (let offset: number | null = 0; offset !== null;) {
        const page = pageOf(new Characters(text), offset, fromEnd, size, blank);
        expect(page.content).toBe([...text].slice(page.offset, page.end_offset).join(''));
        expect(blank(page.content)).toMatch(/^[a😀*\n]*$/u);
        pages.push(page.content);
        offset = page.next;
      }
      expect((fromEnd ? pages.reverse() : pages).join('')).toBe(text);
    }),
    { seed: 21, numRuns: 300 },
  );
});

test('a use puts off the idle deadline, but not the fixed one', () => {
  let now = 0;
  const session = new ArtifactSession(() => now * 1000);
  const admit = (text: string) =>
    session.admit({ text, form: 'text', type: 'str', tool: 't' }, { ...DEFAULT_POLICY, ttl: 10, idle_ttl: 6 });
  const [used, idle] = [admit('used'), admit('idle')];
  now = 5;
  session.open(used);
  now = 9;
  expect(session.due()).toEqual([idle]);
  now = 10;
  expect(session.due()).toEqual([used, idle]);
});
