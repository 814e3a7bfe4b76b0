import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/terminal/commands/table';
import { asTextBlock, asTextLine, asTextOutput } from '../../src/client/plain-text';
import { timeBar } from '../../src/terminal/views/calls';
import type { Span } from '../../worker/protocol/call-feed';

test('no text keeps a character that steers a terminal', () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\0\b\t\n\r\x1b\x7f\x9b\u202e'), fc.string({ unit: 'binary', maxLength: 1 })),
  });
  fc.assert(
    fc.property(text, (text) => {
      expect(asTextLine(text)).not.toMatch(/[\0-\x1f\x7f-\x9f\u202a-\u202e]/);
      expect(asTextBlock(text)).not.toMatch(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]/);
      expect(asTextOutput(text)).not.toMatch(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e]/);
    }),
    { seed: 1 },
  );
});

const drawn = (spans: Partial<Span>[], toMs: number, cells: number) =>
  timeBar(
    spans.map((span) => ({ kind: 'request', name: '', outcome: 'done', startedMs: 0, ...span })),
    0,
    toMs,
    cells,
  )
    .map((cell) => (typeof cell === 'string' ? cell : cell.text))
    .join('');

test('a time bar shows what a call did when', () => {
  const spans: Partial<Span>[] = [
    { startedMs: 10, durationMs: 20, outcome: 'rejected' },
    { startedMs: 30, durationMs: 30 },
    { startedMs: 60, durationMs: 1, kind: 'tool' },
    { startedMs: 80, outcome: 'running' },
  ];
  expect(drawn(spans, 100, 10)).toBe('·!!███▒·░░');
});

test('a time bar keeps its width, and no span is too short to be seen', () => {
  fc.assert(
    fc.property(
      fc.nat(9),
      fc.nat(1000),
      fc.nat(9),
      fc.integer({ min: 1, max: 40 }),
      (startedMs, durationMs, after, cells) => {
        const bar = drawn([{ startedMs, durationMs }], startedMs + durationMs + after, cells);
        expect(bar).toHaveLength(cells);
        expect(bar).toMatch(/^·*█+·*$/);
      },
    ),
    { seed: 1 },
  );
});

test('each word names one command', () => {
  const words = COMMANDS.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect(words).toEqual([...new Set(words)]);
});
