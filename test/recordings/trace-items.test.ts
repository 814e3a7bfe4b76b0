import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../base/secrets';
import { TraceHiding } from '../../worker/models/recording/trace-items';
import type { ModelRequest } from '../../worker/models/request';

const hidingOf = (secret: string) => new TraceHiding(new Secrets([secret]));
const afterTool = (value: string): ModelRequest => ({
  model: 'openai:m',
  messages: [
    {
      role: 'tool',
      content: [{ type: 'tool-result', toolCallId: '1', toolName: 'look', output: { type: 'text', value } }],
    },
  ],
  tools: [],
  settings: {},
});

test('the request that follows a hidden result is known as the one that followed the real result', () => {
  const SECRET = 'door-4711-first';
  const shaped = ['AKIA', 'Q7LM2XW4ZR5TB3NK'].join('');
  const text = fc
    .array(fc.constantFrom(SECRET, shaped, 'plain', 'Bearer ', 'token=', 'Zx81kQp02mVt', 'pg://me:', '@db', ' ', '\n'))
    .map((parts) => parts.join(''));
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.array(tie('data'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('password', 'api_key', 'key', 'name'), tie('data')),
    ),
  }));
  const [then, now] = [hidingOf(SECRET), hidingOf('door-0815-other')];
  fc.assert(
    fc.property(data, (value) => {
      const real = typeof value === 'string' ? value : JSON.stringify(value);
      const hidden = then.hide({ text: real }).text as string;
      expect(hidden).not.toContain(SECRET);
      expect(now.digestOf(afterTool(hidden))).toBe(then.digestOf(afterTool(real)));
    }),
    { seed: 19, numRuns: 300 },
  );
});
