import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pairing } from '../../src/compare/pairing';
import { wordDiff } from '../../src/compare/report';

const callsAt = (...addresses: string[]) => addresses.map((address, at) => ({ id: at + 1, address, line: 1 }));

function partners(earlier: string[], later: string[]) {
  const pairing = new Pairing(callsAt(...earlier));
  pairing.pair(callsAt(...later));
  return later.map((_, at) => pairing.partnerOf(at + 1));
}

test('an edited call finds its partner, but never one whose own address is still there', () => {
  expect(partners(['[a]#0000001@1', '[a]#0000001@2'], ['[a]#0000002@2', '[a]#0000002@3'])).toEqual([2, undefined]);
  expect(partners(['[a]#0000001'], ['[a]#0000002', '[a]#0000001'])).toEqual([undefined, 1]);
  expect(partners(['f:[a]#0000001'], ['g:[a]#0000001', 'f:[a,b]#0000002'])).toEqual([undefined, 1]);
});

test('calls pair by address in whatever order they were made', () => {
  const addresses = Array.from({ length: 12 }, (_, at) => `f(000000${at % 4}) > f:[a]#0000001@${at >> 2}`);
  fc.assert(
    fc.property(fc.shuffledSubarray(addresses), (later) => {
      expect(partners(addresses, later)).toEqual(later.map((address) => addresses.indexOf(address) + 1));
    }),
    { seed: 20 },
  );
});

test('both texts can be read back from their word diff', () => {
  const text = fc
    .array(fc.constantFrom('a', 'bb', 'é', ' ', ' ', '\n', '.'), { maxLength: 30 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const without = (hidden: string) =>
        wordDiff(before, after)
          .filter(({ style }) => style !== hidden)
          .map(({ text, style }) => (style ? text.slice(2, -2) : text))
          .join('');
      expect([without('green'), without('red')]).toEqual([before, after]);
    }),
    { seed: 20, numRuns: 500 },
  );
});
