import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { crc32, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Secrets } from '../../base/secrets';
import { TraceWriter } from '../../src/trace/writer';
import type { Entry } from '../../worker/protocol/history/entries';
import { encodeFrame, firstLine, SECTION } from '../../worker/protocol/trace/frames';
import { TraceFile } from '../../worker/protocol/trace/reader';
import { commandLine, ModelServer, Project } from '../support';
import { expandedText, framesIn, FROZEN, linesIn, open, printedIn, scalarsOf } from './stored';

const RUN: Entry = {
  kind: 'run',
  id: '0'.repeat(32),
  program: '/a.kedi',
  cwd: '/',
  startedAt: 0,
  debugger: '1',
  platform: 'linux',
};
const END: Entry = { kind: 'end', how: 'finished', durationMs: 1 };
const frameOf = (section: number, json: string) => encodeFrame(section, Buffer.from(json));
const START = Buffer.concat([firstLine(), frameOf(SECTION.run, JSON.stringify([RUN]))]);

const callEntry = (id: number, prompt: string, fields = {}): Entry => ({
  kind: 'call',
  call: {
    id,
    kind: 'raw',
    path: '/a.kedi',
    line: 1,
    address: '',
    captures: [],
    state: 'done',
    model: 'm',
    prompt,
    attempts: [],
    tools: [],
    ...fields,
  },
});
const outputEntry = (text: string): Entry => ({ kind: 'output', category: 'stdout', text, atMs: 0 });

/** Reads every part, and gives the refusal if there is one. Any other error is a fault. */
function refusalOf(path: string, bytes: Buffer): string | undefined {
  writeFileSync(path, bytes);
  let trace: TraceFile | undefined;
  try {
    trace = new TraceFile(path);
    for (const index of trace.starts.keys()) trace.read(index);
    Array.from([trace.calls(), trace.entries('output'), trace.entries('error'), trace.entries('recorded')], (each) => [
      ...each,
    ]);
    return undefined;
  } catch (error) {
    expect((error as Error).message).toMatch(/is damaged: |is not a Kedi trace|of version \d|past the limit/);
    return (error as Error).message;
  } finally {
    trace?.close();
  }
}

describe('the reader', () => {
  test('opens the frozen trace of version 1, which can be debugged and replayed', async () => {
    const trace = open(FROZEN);
    expect(trace).toMatchObject({ ending: { how: 'finished', exitCode: 1 }, notes: [] });
    expect(linesIn(trace)).toEqual([2, 1, 1, 3, 4, 5, 6, 7, 8, 8, 9, 10, 2, 11, 12]);
    expect(scalarsOf(trace, 'total')).toEqual([0, 2, 6]);
    expect(printedIn(trace)).toBe('They cost 15 euros.\n');
    expect([...trace.calls()]).toMatchObject([
      { prompt: 'What do 6 cups cost?', answer: '15 euros', tools: [{ name: 'price', result: '15.0' }] },
      { state: 'failed', attempts: [{ status: 400 }] },
    ]);

    const { stdout } = await commandLine({}, ['debug', FROZEN], { input: 'print orders[1]["item"]\nwhy cost\n' });
    for (const text of ['main.kedi:11 (exception)', 'The quota is used up.', "'café'", 'price() returned 15.0'])
      expect(stdout).toContain(text);
    const files = Object.fromEntries([...trace.sources].map(([path, { text }]) => [posix.basename(path), text]));
    const { env } = await ModelServer.start();
    expect((await commandLine(files, ['run', '--replay', FROZEN, 'main.kedi'], { env })).stdout).toBe(printedIn(trace));
  });

  test('opens every leading part of a trace that names its program, and refuses any changed byte of a frame', () => {
    const path = new Project().path('a.keditrace');
    const whole = readFileSync(FROZEN);
    const start = whole.indexOf('\n') + 1;
    const named = start + framesIn(whole)[0].whole.length;
    fc.assert(
      fc.property(fc.nat(whole.length - 1), fc.integer({ min: 1, max: 255 }), (at, bits) => {
        expect(refusalOf(path, whole.subarray(0, at)) === undefined).toBe(at >= named);
        const changed = Buffer.from(whole);
        changed[at] ^= bits;
        const refusal = refusalOf(path, changed);
        if (at >= start) expect(refusal).toContain('fails its checksum');
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('opens or refuses whatever a frame with right checksums holds', () => {
    const path = new Project().path('a.keditrace');
    const frames = framesIn(readFileSync(FROZEN));
    const number = fc.oneof(fc.nat(8), fc.nat(2 ** 31));
    const header = fc.record({ section: fc.nat(8), key: number, count: number }, { requiredKeys: [] });
    const JSON_VALUE = /(?<=[:,[])(?:"(?:[^"\\]|\\.)*"(?!:)|-?[\d.]+|\[\]|true)/g;
    let refusals = 0;
    fc.assert(
      fc.property(
        fc.nat(frames.length - 1),
        fc.nat(),
        fc.json({ maxDepth: 2 }),
        fc.option(header, { freq: 2 }),
        (which, place, json, fields) => {
          const text = frames[which].content.toString('latin1');
          const values = [...text.matchAll(JSON_VALUE)];
          const { index, 0: old } = values[place % values.length];
          const content = Buffer.from(text.slice(0, index) + json + text.slice(index + old.length), 'latin1');
          const { section, key, count } = { ...frames[which], ...fields };
          const parts = frames.map(({ whole }, at) =>
            at === which ? encodeFrame(section, content, key, count) : whole,
          );
          refusals += Number(refusalOf(path, Buffer.concat([firstLine(), ...parts])) !== undefined);
        },
      ),
      { seed: 2, numRuns: 400 },
    );
    expect(refusals).toBeGreaterThan(100);
    expect(refusals).toBeLessThan(400);
  });

  test('names what is wrong with a bomb, a later version and a file of another kind', () => {
    const path = new Project().path('a.keditrace');
    const zeros = Buffer.alloc(8 * 2 ** 20);
    /** A frame of those zeros, with no padding, that claims a size. */
    const bomb = (claimed: number) => {
      const frame = encodeFrame(SECTION.output, zeros).subarray(0, 27 + 50_000);
      frame.writeUInt32LE(50_000, 11);
      frame.writeUInt32LE(claimed, 15);
      frame.writeUInt32LE(crc32(frame.subarray(27)), 19);
      frame.writeUInt32LE(crc32(frame.subarray(0, 23)), 23);
      return frame;
    };
    const withFrame = (frame: Buffer) => refusalOf(path, Buffer.concat([START, frame]));
    expect(withFrame(bomb(zeros.length))).toContain('would expand past the limit of 32 MiB or 100 times its size');
    expect(withFrame(bomb(1000))).toContain('does not expand to its stated size');
    expect(withFrame(frameOf(SECTION.output, '['.repeat(100_000)))).toContain('nests them too deeply');
    expect(withFrame(frameOf(SECTION.output, `[${'{},'.repeat(600_000)}{}]`))).toContain('too many values');
    expect(withFrame(frameOf(SECTION.output, '[{"kind":"output"}]'))).toContain('"output" has no valid "category"');
    expect(refusalOf(path, gzipSync(zeros))).toContain('is not a Kedi trace');
    expect(refusalOf(path, Buffer.alloc(0))).toContain('it is empty');
    expect(refusalOf(path, Buffer.from('{"format":"kedi-trace","version":1}\r\n'))).toContain('copied as text');
    expect(refusalOf(path, Buffer.from('{"format":"kedi-trace","version":2}\n'))).toContain('Update kedi-debugger');
  });

  test('passes over sections, entries and fields of a later release', () => {
    const path = new Project().path('a.keditrace');
    const later = JSON.stringify([{ kind: 'cost' }, { ...outputEntry('kept'), colour: 'red' }]);
    writeFileSync(path, Buffer.concat([START, frameOf(200, 'anything'), frameOf(SECTION.output, later)]));
    expect([...open(path).entries('output')]).toEqual([outputEntry('kept')]);
  });
});

describe('the writer', () => {
  function start(secrets = new Secrets(), maxBytes?: number) {
    const project = new Project();
    const path = project.path('a.keditrace');
    const writer = new TraceWriter({ path, secrets, maxBytes, onFailure: (reason) => expect.fail(reason) });
    writer.add(RUN);
    writer.flush();
    return { project, path, writer };
  }

  test.each([
    [60, ['statements']],
    [140, ['statements', 'output']],
    [400, ['statements', 'output', 'model calls']],
  ])('keeps %i rounds within its limit by dropping the oldest %j', (rounds, lost) => {
    const { project, path, writer } = start(undefined, 400_000);
    for (let round = 1; round <= rounds; round++) {
      const piece = { first: round * 2, count: 1, bytes: randomBytes(4000), paths: [], texts: [], data: [] };
      for (const each of [piece, piece]) writer.addPiece(each);
      writer.add(outputEntry(`${randomBytes(1800).toString('base64')} ${round}\n`));
      writer.add(callEntry(round, randomBytes(1300).toString('base64')));
      writer.flush();
      expect(statSync(path).size).toBeLessThanOrEqual(400_000);
    }
    writer.add(END);
    writer.close();
    const trace = open(path);
    expect(trace.notes.map((note) => /Some (.*) did not fit/.exec(note)?.[1])).toEqual(lost);
    expect(trace.starts.map((_, at) => trace.read(at).count)).toEqual(trace.starts.map(() => 2));
    expect([trace.end, trace.callIds.at(-1)]).toEqual([rounds * 2 + 2, rounds]);
    expect(trace.callIds.length === rounds).toBe(lost.length < 3);
    expect(printedIn(trace).endsWith(` ${rounds}\n`)).toBe(true);
    expect(readdirSync(project.dir)).toEqual(['a.keditrace']);
  });

  test('masks a late secret wherever it stands, in two pieces of output too, before the run ends', async () => {
    const secrets = new Secrets();
    const { path, writer } = start(secrets);
    const tools = [{ id: '1', name: 't', arguments: { path: 'walnut-harbour', 'walnut-harbour': 1 }, startedMs: 0 }];
    for (const entry of [outputEntry('a walnut-'), callEntry(1, 'p', { tools }), outputEntry('harbour, a wal')]) {
      writer.add(entry);
      writer.flush();
    }
    secrets.add(['walnut-harbour', 'done']);
    writer.secretsChanged();
    while (expandedText(path).includes('walnut')) await setImmediate();
    expect(printedIn(open(path))).toBe('a [REDACTED], a wal');
    expect(open(path).call(1)).toMatchObject({ state: 'done', tools: [{ arguments: { path: '<redacted>' } }] });
    writer.close();
  });

  test('writes nothing that the reader refuses', () => {
    const { path, writer } = start();
    const deep = JSON.parse('['.repeat(300) + ']'.repeat(300));
    writer.add(callEntry(1, 'p', { tools: [{ id: '1', name: 't', arguments: deep, startedMs: 0 }] }));
    writer.add(outputEntry(' '.repeat(3_000_000)));
    writer.close();
    const trace = open(path);
    expect(trace.call(1)).toMatchObject({ state: 'done', dropped: expect.stringContaining('too large') });
    expect(printedIn(trace)).toHaveLength(3_000_000);
  });
});
