import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../base/secrets';
import { HistoryLog } from '../../worker/inspector/history/log';
import { describePast } from '../../worker/inspector/history/past';
import { Activation, Binding, INITIAL_CONFIGURATION, Scope } from '../../worker/interpreter/state';
import { type Block, DamagedBlock, joinPieces } from '../../worker/protocol/history/block';
import { readCopy } from '../../worker/protocol/history/copies';
import { History } from '../../worker/protocol/history/history';
import { maskBlock } from '../../worker/protocol/history/masking';
import { RowMaker } from '../../worker/protocol/rows';
import { Float, PyObject } from '../../worker/python';

const MODULE = { source: { path: '/main.kedi' } } as never;

/** Drives a log as the interpreter does. */
class Program {
  readonly log: HistoryLog;
  readonly pieces: Block[] = [];
  readonly top = new Scope(undefined, new Activation('<program>', MODULE, undefined, undefined), INITIAL_CONFIGURATION);
  site;

  constructor(readonly secrets = new Secrets()) {
    this.log = new HistoryLog(true, secrets);
    this.log.onPiece = (piece) => this.pieces.push(piece);
    this.statement(this.top);
  }

  statement(scope = this.site.scope, lane = 1, line = 1) {
    return this.log.statement((this.site = { lane: { id: lane }, scope, at: { line, column: 1 } }));
  }

  declare(name, value, from?) {
    const { scope } = this.site;
    const [binding, replaced] = [new Binding(value), scope.variables.get(name)];
    scope.variables.set(name, binding);
    return this.log.declared(scope, name, binding, replaced, from);
  }

  /** As a file would have them. */
  stored(): Block[] {
    this.log.flush();
    const firsts = [...new Set(this.pieces.map(({ first }) => first))];
    return firsts.map((first) => joinPieces(this.pieces.filter((piece) => piece.first === first)));
  }
}

function historyOf(...blocks: Block[]) {
  const end = blocks.at(-1).first + blocks.at(-1).count;
  return new History({ starts: blocks.map(({ first }) => first), end, read: (at) => blocks[at] });
}

const objectOf = (copy) => new PyObject(1, 'dict', true, JSON.stringify(copy));
const text = (content) => ({ type: 'str', text: content });
const dict = (entries) => ({
  type: 'dict',
  size: Object.keys(entries).length,
  children: Object.entries(entries).map(([key, value]) => [key, 'key', value]),
});

function pastOf(value) {
  if (value instanceof PyObject) return { kind: 'copy', json: value.copy };
  return value instanceof Float ? { kind: 'float', value: value.value } : { kind: 'scalar', value };
}

const values = fc.oneof(
  fc.constantFrom(null, true, false, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER, 2 ** 31, 127, 128),
  fc.maxSafeInteger(),
  fc.double().map((value) => new Float(value)),
  fc.string({ unit: 'binary' }),
  fc.string().map((content) => objectOf(text(content))),
);
const steps = fc.array(
  fc.record({
    does: fc.constantFrom('declare', 'declare', 'assign', 'branch', 'branch', 'call', 'leave', 'flush', 'idle'),
    name: fc.constantFrom('a', 'b', 'c'),
    value: values,
    lane: fc.constantFrom(1, 2, 300),
  }),
  { minLength: 10, maxLength: 40 },
);

test('each statement reads back with its stack and values: live, from pieces, and from its block alone', () => {
  const live = (place) =>
    place && {
      line: place.at.line,
      scopes: place.scope
        .chain()
        .map(({ variables }) => [...variables].map(([name, { peek }]) => [name, pastOf(peek)])),
      caller: live(place.scope.activation.caller),
    };
  const chain = (scope) => (scope ? [scope, ...chain(scope.parent)] : []);
  const past = (history, id, place = history.event(id)) => ({
    line: place.line,
    scopes: chain(place.scope).map((scope) => history.variables(id, scope).map(({ name, value }) => [name, value])),
    caller: place.scope.frame.caller && past(history, id, place.scope.frame.caller),
  });

  const property = fc.property(steps, (list) => {
    const program = new Program();
    const { log, top } = program;
    const [scopes, expected, changes] = [[top], new Map(), []];
    for (const [line, { does, name, value, lane }] of list.entries()) {
      const id = program.statement(scopes.at(-1), lane, line);
      const { site } = program;
      expected.set(id, live(site));
      expect(past(log.reader, id)).toEqual(live(site));
      const binding = site.scope.find(name);
      if (does === 'declare') {
        const previous = site.scope.variables.has(name) ? log.eventOf(binding) : -1;
        const from = [~0, ...Array(line * 5).fill(id)];
        changes.push({ id: program.declare(name, value, from), previous, from, statement: id, lane });
      } else if (does === 'assign' && binding) {
        const previous = log.eventOf(binding);
        binding.peek = value;
        changes.push({ id: log.changed(site, binding, 'assigned'), previous, how: 'assigned', statement: id, lane });
      } else if (does === 'branch') scopes.push(site.scope.block());
      else if (does === 'call')
        scopes.push(new Scope(top, new Activation(name, MODULE, top.activation, site), INITIAL_CONFIGURATION));
      else if (does === 'leave' && scopes.length > 1) scopes.pop();
      else if (does === 'flush') log.flush();
      else if (does === 'idle') for (let count = 0; count < 2500; count++) program.statement();
    }
    const blocks = program.stored();
    const whole = historyOf(...blocks);
    for (const [id, stack] of expected) expect(past(whole, id)).toEqual(stack);
    for (const change of changes) expect(whole.event(change.id)).toMatchObject(change);
    for (const block of blocks) {
      const alone = historyOf(block);
      for (const [id, stack] of expected) if (alone.event(id)) expect(past(alone, id)).toEqual(stack);
    }
  });
  fc.assert(property, { seed: 19, numRuns: 40 });
});

test('a walk passes over blocks that are gone, and over records that a later version adds', () => {
  const program = new Program();
  for (let count = 0; count < 10_000; count++) program.statement();
  const [first, , last] = program.stored();
  const later = Buffer.concat([last.bytes, Buffer.of(20, 1, 7, 99, 2, 7, 7, 32, 5, 0, 42, 1, 7, 7)]);
  const history = historyOf(first, { ...last, bytes: later, count: last.count + 2 });
  const forward = [...history.walk(0, 1)].map(({ id }) => id);
  expect(forward).toHaveLength(first.count + last.count + 1);
  expect([...history.walk(Infinity, -1)].map(({ id }) => id)).toEqual(forward.toReversed());
  expect([history.event(first.count), history.event(history.end - 2)]).toEqual([undefined, undefined]);
  expect(history.event(history.end - 1)).toMatchObject({ kind: 'statement', line: 42 });
});

test('a stored block holds nothing that a stop would hide, while the live history keeps it for conditions', () => {
  const secret = 'k9"Zq\\vault-3f8a1c77d2e4-0b6d5e91a7c3';
  const program = new Program();
  const variables = {
    db_password: 'hunter2-by-name',
    admin_password: 48151623,
    note: `uses ${secret}`,
    settings: objectOf(dict({ api_key: text('nested-by-name'), [secret]: text('a'), city: text('Izmir') })),
    credentials: objectOf(dict({ user: text('inside-by-name') })),
    pair: objectOf([2, 'str', ['Authorization', 'Zx81kQp0Lm37Vb92Tt']]),
    across: 'x'.repeat(995) + secret + 'y'.repeat(2000),
    margin: 'x'.repeat(1265) + secret + 'y'.repeat(2000),
    code: 90210417,
    codes: objectOf([2, 'int', '1, 90210417']),
    tokens: 12,
  };
  for (const [name, value] of Object.entries(variables)) program.declare(name, value);
  program.log.mark(program.site, 'error', { message: `bad ${secret}` });
  // The next block repeats every variable.
  let id;
  for (let count = 0; count < 5000; count++) id = program.statement();

  const learntLate = new Secrets([secret, '90210417']);
  const blocks = program.stored().map((block) => maskBlock(block, learntLate));
  expect(blocks.map((block) => maskBlock(block, learntLate))).toEqual(blocks);
  const history = historyOf(...blocks);
  const all = JSON.stringify([blocks, [...history.walk(0, 1)].filter(({ kind }) => kind !== 'statement')]);
  expect(all).not.toMatch(/by-name|48151623|90210417|vault|k9\\|Zx81/);

  const shown = (reader, secrets) => {
    const all = reader.variables(id, reader.event(id).scope);
    const children = all.map((variable) => [variable.name, 'name', describePast(variable)]);
    const flat = ({ name, value, children = [] }) => [name, value, ...children.map(flat)];
    return new RowMaker(secrets).rowsOf({ type: 'dict', children } as never).map(flat);
  };
  expect(shown(history, new Secrets())).toEqual(shown(program.log.reader, learntLate));
  const { reader } = program.log;
  expect(describePast(reader.find(id, reader.event(id).scope, 'db_password')).text).toBe('hunter2-by-name');
});

test('a secret that is learnt after a text was cut and stored leaves no start of itself at the cut', () => {
  const [early, late] = ['early-3f8a1c77d2e40b6d5e91a7c3', `Qz"${'7Lm3Vb92'.repeat(12)}`];
  fc.assert(
    fc.property(fc.integer({ min: 4, max: late.length }), fc.constantFrom('', early, 'pin4'), (kept, before) => {
      const long = before.padEnd(1024 - kept, '~') + late + '~'.repeat(400);
      const program = new Program();
      program.declare('note', long);
      program.declare('rows', objectOf(dict({ [long]: text(long), shown: { type: 'Row', text: long } })));
      const secrets = new Secrets([early, 'pin4']);
      program.log.mark(program.site, 'instructions', { text: secrets.maskUpTo(long, 1024) });
      const stored = program.stored().map((block) => maskBlock(block, secrets));
      expect(JSON.stringify(stored)).toContain('Qz');
      secrets.add([late]);
      expect(JSON.stringify(stored.map((block) => maskBlock(block, secrets)))).not.toMatch(/Qz\\*"7|Lm3/);
    }),
    { seed: 19 },
  );
});

test('a block with any bytes changed is read or refused, and never fails in another way', () => {
  const program = new Program();
  const { log, top } = program;
  for (const value of [1, -5, new Float(0.5), 'text', objectOf(dict({ a: text('b') }))]) {
    const declared = program.declare('a', value, [0]);
    log.fragmentStarted();
    log.call(program.site, 1, 'made', [declared]);
    program.statement(new Scope(top, new Activation('f', MODULE, top.activation, program.site), INITIAL_CONFIGURATION));
    program.statement(program.site.scope.block(1));
    log.returned(program.site, value, [~declared]);
    log.mark(program.site, 'error', { type: 'ValueError' });
  }
  const [block] = program.stored();
  const edits = fc.array(fc.tuple(fc.nat(block.bytes.length - 1), fc.oneof(fc.nat(8), fc.nat(255))), { maxLength: 3 });
  let refused = 0;
  const property = fc.property(edits, (list) => {
    const bytes = Uint8Array.from(block.bytes);
    for (const [at, byte] of list) bytes[at] = byte;
    try {
      const history = historyOf({ ...block, bytes });
      for (const event of history.walk(0, 1)) {
        history.variables(event.id, event.scope).forEach(describePast);
        const earlier = [event.previous ?? -1, ...(event.from ?? []).map((id) => (id < 0 ? ~id : id))];
        if (earlier.some((id) => id >= event.id)) return false;
      }
    } catch (error) {
      if (!(error instanceof DamagedBlock)) throw error;
      refused++;
    }
    return true;
  });
  fc.assert(property, { seed: 19, numRuns: 3000 });
  expect(refused).toBeGreaterThan(500);
});

test('a copy from a stranger can be shown whatever it holds, and names no object of a kernel', () => {
  const { copy } = fc.letrec((tie) => ({
    copy: fc.record(
      {
        type: fc.oneof(fc.constant('str'), fc.jsonValue({ maxDepth: 1 })),
        ...Object.fromEntries(
          ['text', 'size', 'base', 'source', 'whole'].map((name) => [name, fc.jsonValue({ maxDepth: 1 })]),
        ),
        children: fc.oneof(
          { maxDepth: 2 },
          fc.jsonValue(),
          fc.array(fc.tuple(fc.jsonValue(), fc.string(), tie('copy')), { maxLength: 2 }),
        ),
      },
      { requiredKeys: ['type'] },
    ),
  }));
  const property = fc.property(
    fc.oneof(
      copy.map((each) => JSON.stringify(each)),
      fc.json(),
      fc.string(),
    ),
    (json) => {
      const read = readCopy(json);
      expect(new RowMaker(new Secrets()).rowsOf({ type: 'dict', children: [['a', 'name', read]] })).toHaveLength(1);
      expect([read.source, read.whole]).toEqual([undefined, undefined]);
    },
  );
  fc.assert(property, { seed: 19, numRuns: 500 });
  expect(readCopy(`${'{"type":"a","members":'.repeat(1000)}null${'}'.repeat(1000)}`).text).toBe('<damaged>');
});
