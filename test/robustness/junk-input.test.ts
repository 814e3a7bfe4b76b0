import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeFrame } from '../../src/adapter/framing';
import { debugToStop, Session, TRIPLE } from '../support';

const OWN_FAULT = /fault of its own|\n\s+at |node:internal|Cannot read properties|is not a function/;

/** The requests that leave a stop in place, with their fields. */
const FIELDS = {
  initialize: ['linesStartAt1', 'pathFormat'],
  launch: ['program', 'cwd', 'args', 'env', 'python', 'stopOnEntry'],
  setBreakpoints: ['source', 'breakpoints', 'lines'],
  setExceptionBreakpoints: ['filters', 'filterOptions'],
  stackTrace: ['threadId', 'startFrame', 'levels'],
  scopes: ['frameId'],
  variables: ['variablesReference', 'filter', 'start', 'count'],
  evaluate: ['expression', 'frameId', 'context'],
  exceptionInfo: ['threadId'],
  source: ['source', 'sourceReference'],
  pause: ['threadId'],
  ['__proto__']: ['toString'],
};
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('', '\0', '\ud800', '.', '~', 'file:', 'file:///%', 'amount', '__proto__', 'a/'.repeat(20_000)),
);
const integer = fc.oneof(fc.integer({ min: -2, max: 9 }), fc.maxSafeInteger());
const junk = fc.oneof(
  text,
  integer,
  fc.jsonValue({ maxDepth: 3 }),
  fc.record({ path: text }),
  fc.array(fc.record({ line: integer, column: integer }), { maxSize: 3 }),
);
const request = fc.oneof(
  ...Object.entries(FIELDS).map(([command, fields]) => {
    const args = fc.record(Object.fromEntries(fields.map((field) => [field, junk])), { requiredKeys: [] });
    return fc.tuple(fc.constant(command), fc.oneof({ arbitrary: args, weight: 9 }, { arbitrary: junk, weight: 1 }));
  }),
);

test('junk arguments each get one plain answer, before a launch and at a stop that survives them', async () => {
  const idle = new Session();
  await idle.initialize();
  const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [2] });
  for (const [seed, target] of [idle, session].entries()) {
    const requests = fc.sample(request, { seed, numRuns: 1500 });
    const answers = await Promise.all(requests.map(([command, args]) => target.send(command, args)));
    const faults = answers.filter(({ success, message }) => !success && (!message || OWN_FAULT.test(message)));
    expect(faults.map(({ command, message }) => `${command}: ${message?.slice(0, 200)}`)).toEqual([]);
    expect(target.adapterStderr).toBe('');
  }
  expect(await stop.locals()).toEqual({ amount: '14' });
  expect((await stop.finish()).exitCode).toBe(0);
});

test('junk messages and then a damaged frame end the adapter with at most one plain line', async () => {
  const envelope = fc.record({
    seq: integer,
    type: fc.oneof(fc.constantFrom('request', 'response', 'event'), junk),
    command: junk,
    request_seq: junk,
    arguments: junk,
  });
  const stream = fc.tuple(fc.array(envelope, { minLength: 100, maxLength: 100 }), fc.nat(60), fc.nat(255));
  for (const [messages, at, byte] of fc.sample(stream, { seed: 4, numRuns: 4 })) {
    const session = new Session();
    const damaged = Buffer.from(encodeFrame({ seq: 1, type: 'request', command: 'threads' }));
    damaged[at] = byte;
    session.adapter.process.stdin.end(Buffer.concat([Buffer.from(messages.map(encodeFrame).join('')), damaged]));
    expect([0, 1]).toContain(await session.adapter.exited);
    expect(session.adapterStderr).toMatch(/^(kedi-debugger: broken DAP input: .*\n)?$/);
    // An answer repeats its request's number, which here is seldom one that the schema allows.
    expect(JSON.stringify(session.log.splice(0))).not.toMatch(OWN_FAULT);
  }
});
