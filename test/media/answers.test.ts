import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mediaBudgets, MediaRoom } from '../../worker/protocol/media';
import { TraceFile } from '../../worker/protocol/trace/reader';
import { debugToStop, lines, MODEL_KEY, Project, run } from '../support';
import { ask } from '../support/model-programs';
import { DRAWING, png, studio, STUDIO_PROGRAM, WAV } from './studio';

const base64 = (bytes: Buffer) => bytes.toString('base64');

test('Gemini draws and speaks, and the calls show it live and from a recording or a trace', async () => {
  const { bodies, env } = await studio();
  const project = new Project({ 'main.kedi': STUDIO_PROGRAM, 'sketch.png': png(8) });
  const [record, trace] = [project.path('calls.jsonl'), project.path('run.keditrace')];
  const live = await run(project, { env, record, trace });
  expect(live.stderr).toBe('');
  expect(live.stdout).toBe(`[<image image/png · ${DRAWING.length} B>, <audio audio/wav · 11 KB>, 'Good morning.']\n`);
  expect(bodies[0].generationConfig).toEqual({ responseModalities: ['TEXT', 'IMAGE'] });
  expect(bodies[1].generationConfig.speechConfig.voiceConfig.prebuiltVoiceConfig).toEqual({ voiceName: 'Kore' });
  expect(bodies[2].messages[0].content[1].input_audio).toEqual({ format: 'wav', data: base64(WAV) });

  for (const replay of [record, trace]) {
    const { session, stop } = await debugToStop(project, { env, replay, breakpoints: [8] });
    const details = async (id: number) => (await session.request('kediModelCalls', { id })).calls[0];
    const [drawn, spoken] = [await details(1), await details(2)];
    expect(drawn.answer).toMatch(/^<image image\/png · \d+ bytes · sha256 \w{12}>\nHere it is\.$/);
    expect(drawn.media).toMatchObject([
      { role: 'prompt', name: 'image_result_1', base64: base64(png(8)) },
      { role: 'answer', name: 'poster', type: 'image/png', base64: base64(DRAWING) },
    ]);
    // At the price of image tokens, $30 a million, and not that of text.
    expect(drawn.saved).toBeCloseTo(0.0387, 4);
    expect(spoken.media).toMatchObject([{ name: 'speech', base64: base64(WAV) }]);
    const why = await session.request('kediWhy', { expression: 'poster', frameId: stop.frames[0]!.id });
    expect(JSON.stringify(why)).toContain(drawn.answer.split('\n')[0]);
    expect(await stop.watch('$call1.media[1].name')).toBe("'poster'");
    expect((await stop.finish()).stdout).toBe(live.stdout);
  }
  expect(bodies).toHaveLength(3);
});

test('OpenAI and OpenRouter draw, a drawing stays in the history, and speech stays out of it', async () => {
  const { bodies, env } = await studio();
  const project = new Project({
    'main.kedi': lines(
      '> import: media',
      '> history: enabled',
      '> instructions: Be kind.',
      '> settings:',
      '  voice: marin',
      '> model: openai:gpt-5',
      '[cat: Image] << Draw a cat.',
      '[same: Image] << Pick one of <<cat>>.',
      '> model: openai:gpt-audio',
      '[first: Audio] << Greet.',
      '[second: Audio] << Greet again.',
      '> model: openrouter:google/gemini-2.5-flash-image',
      '[routed: Image] << Draw a dog.',
      '> model: google:gemini-2.5-flash-image',
      '[one: Image] << Draw a fox.',
      '[two: Image] << Make it red.',
      '> show: `[same is cat, routed.data == cat.data, second.transcript, save(second, "out/a.wav")]`',
    ),
  });
  const { stdout, stderr } = await run(project, { env });
  expect(stderr).toBe('');
  expect(stdout).toContain("[True, True, 'Hello, team.', ");
  expect(readFileSync(project.path('out/a.wav'))).toEqual(WAV);
  const drawing = { type: 'image_generation' };
  expect(bodies[0]).toMatchObject({ tools: [drawing], tool_choice: drawing });
  expect(bodies[1].tool_choice).toBeUndefined();
  expect(JSON.stringify(bodies[1].input.slice(0, -1))).toContain(base64(DRAWING));
  expect(bodies[3]).toMatchObject({
    modalities: ['text', 'audio'],
    audio: { voice: 'marin', format: 'wav' },
    messages: [{ content: 'Be kind.' }, { content: 'Greet again.' }],
  });
  expect(bodies[4].modalities).toEqual(['text', 'image']);
  expect(bodies[6].contents[1].parts[1]).toMatchObject({
    inlineData: { data: base64(DRAWING) },
    thoughtSignature: 'signed',
  });
});

test('any other answer names an attachment, and a made-up name is sent back', async () => {
  const { stdout, stderr, users, systems } = await ask(
    [
      '> import: media',
      '[photos: list[Image]] = `[image("a.png"), image("b.png")]`',
      '>> Of <<photos>> the best is [best: Image], and all in order are [ranked: list[Image]].',
      '[clip: Audio] << Which of <<audio(a.mp3)>> and <<photos>> has a sound?',
      '> show: `[photos.index(best), ranked, clip]`',
    ],
    [
      { fields: { best: 'https://example.com/x.png', ranked: [] } },
      { fields: { best: 'photos_2', ranked: ['<image photos_2>', 'photos_1'] } },
      { fields: { response: 'audio_result_1' } },
    ],
    {},
    { 'a.png': png(1), 'b.png': png(2), 'a.mp3': Buffer.from('fffb9000', 'hex') },
  );
  expect(stderr).toBe('');
  expect(stdout).toMatch(/^\[1, \[<image b\.png .*>, <image a\.png .*>\], <audio .*audio\/mpeg · 4 B>\]\n$/);
  expect(systems[0]).toContain('the id of an attachment: photos_1, photos_2.');
  expect(users[1].at(-1)).toMatch(/best: .*photos_1, photos_2/);
});

test('media whose bytes hold a secret, or whose name marks one, is not shown or traced', async () => {
  const { env } = await studio();
  const leaky = Buffer.concat([png(8), Buffer.from(` ${MODEL_KEY} `)]);
  const project = new Project({ 'main.kedi': STUDIO_PROGRAM.replaceAll('poster', 'password'), 'sketch.png': leaky });
  const trace = project.path('run.keditrace');
  const { session, stop } = await debugToStop(project, { env, trace, breakpoints: [8] });
  const [live] = (await session.request('kediModelCalls', { id: 1 })).calls;
  await stop.finish();
  for (const { media } of [live, ...[...new TraceFile(trace).calls()].slice(0, 1)]) {
    expect(media.map(({ base64, missing }) => base64 ?? missing)).toEqual([
      'its bytes hold a secret',
      'its name marks a secret',
    ]);
  }
});

test.each([
  ['anthropic:claude-sonnet-4-5', '[x: Image] << Draw.', 'cannot draw'],
  ['openai:gpt-realtime', '[x: Audio] << Speak.', 'cannot speak'],
  ['openai:gpt-audio', '[x: Audio] << Describe <<image(a.png)>>.', 'is not spoken'],
  ['anthropic:claude-sonnet-4-5', '>> Hear <<audio(a.wav)>>.', 'takes no audio'],
  ['openai:gpt-5', '>> Hear <<audio(a.wav)>>.', 'takes no audio'],
  ['openai:gpt-audio', '>> Hear <<audio(a.ogg)>>.', 'only WAV and MP3 audio, not audio/ogg'],
])('%s refuses %s at its line, with nothing sent', async (model, statement, message) => {
  const { bodies, env } = await studio();
  const files = { 'main.kedi': lines('> import: media', statement), 'a.png': png(1), 'a.wav': WAV, 'a.ogg': 'OggS\0' };
  const { stderr } = await run(files, { model, env });
  expect(stderr).toContain(message);
  expect(stderr).toContain('main.kedi:2:');
  expect(bodies).toEqual([]);
});

test('the calls that keep their bytes always fit, and the latest is among them', () => {
  const sizes = [0, 0.1, 0.29].map((share) => 'A'.repeat(mediaBudgets.runChars * share));
  const updates = fc.array(fc.tuple(fc.nat(9), fc.nat(2)), { maxLength: 40, size: 'max' });
  const property = fc.property(updates, (steps) => {
    const [room, held] = [new MediaRoom(), new Map<number, number>()];
    for (const [id, at] of steps) {
      held.set(id, sizes[at].length);
      const media = [{ role: 'answer', name: 'x', type: 'image/png', base64: sizes[at] } as const];
      for (const evicted of room.take(id, media)) held.delete(evicted);
      expect(held.has(id)).toBe(true);
      expect([...held.values()].reduce((a, b) => a + b)).toBeLessThanOrEqual(mediaBudgets.runChars);
    }
  });
  fc.assert(property, { seed: 1 });
});
