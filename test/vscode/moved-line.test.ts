import fc from 'fast-check';
import { expect, test } from 'vitest';
import { movedLine } from '../../extensions/vscode/src/model-calls/moved-line';

test('a line is found again, whatever was inserted and deleted around it', () => {
  const edits = fc.array(fc.constantFrom('kept', 'inserted', 'deleted'), { maxLength: 30 });
  fc.assert(
    fc.property(edits, (kinds) => {
      const [before, after] = ['inserted', 'deleted'].map((absent) =>
        kinds.flatMap((kind, at) => (kind === absent ? [] : `${kind} ${at}`)),
      );
      for (const [at, line] of before.entries()) {
        if (line.startsWith('kept')) expect(after[movedLine(before.join('\n'), after.join('\r\n'), at)]).toBe(line);
      }
    }),
    { seed: 14 },
  );
});

test('a line that was rewritten or deleted is found by its neighbours', () => {
  expect(movedLine('a\nb\nc', 'new\na\nB\nc', 1)).toBe(2);
  expect(movedLine('a\nb\nc', 'new\na\nc', 1)).toBe(2);
});
