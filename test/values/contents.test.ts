/** `kediContent`, which is behind View as Text and View as Image. */
import { expect, test } from 'vitest';
import type { ContentArguments } from '../../worker/protocol/contents';
import { debugToStop, lines, refusal } from '../support';

const SECRET = 'correct-horse-battery-staple';
const GIF = 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';

const PROGRAM = lines(
  '```',
  'import base64, datetime, os',
  'from kedi.media import Image',
  'class Loud:',
  '    def __init__(self): self.size = 3',
  '    def __repr__(self): print("ran"); return ""',
  '```',
  `[gif: bytes] = \`base64.b64decode("${GIF}")\``,
  '[cat: Any] = `Image.from_bytes(gif, "image/gif")`',
  '[album: Any] = `{"copy": bytearray(gif), "password": gif, "tagged": gif + os.environ["SHOP_PASSWORD"].encode()}`',
  '[far: Any] = `Image.from_url("https://example.com/cat.png")`',
  '[essay] = `"line\\n" * 2000 + os.environ["SHOP_PASSWORD"]`',
  '[order: Any] = `{"id": 2 ** 70, "paid": True, "note": None, "zip": "007", "word": "None", "rate": float("nan"), ' +
    '"day": datetime.date(2024, 5, 1), "password": "hunter2hunter2", "essay": essay, "box": Loud(), "tags": {"a"}}`',
  '[rows: Any] = `[{"n": n, "deep": [[[[[[[[n]]]]]]]]} for n in range(450)]`',
  '[huge: Any] = `list(range(1_000_000))`',
  '[loop: list] = `[]`',
  '`loop.append(loop)`',
  '= done',
);

test('gives a string whole, a container as JSON and an image as bytes, and hides what the rows hide', async () => {
  const { session, stop } = await debugToStop(PROGRAM, {
    env: { SHOP_PASSWORD: SECRET },
    breakpoints: { 'main.kedi': [18] },
  });
  expect(stop.reason).toBe('breakpoint');
  const content = (args: ContentArguments) => session.request('kediContent', args);
  const text = async (expression: string) => ((await content({ as: 'text', expression })) as { text: string }).text;
  const image = (expression: string) => content({ as: 'image', expression });
  const refused = (as: string, expression?: string) => refusal(session, 'kediContent', { as, expression });

  const essay = `${'line\n'.repeat(2000)}<redacted>`;
  expect(await text('essay')).toBe(essay);
  expect(await text('order["zip"]')).toBe('007');
  expect(await text('order')).toContain('"id":1180591620717411303424,');
  expect(JSON.parse(await text('order'))).toEqual({
    ...{ id: 2 ** 70, paid: true, note: null, zip: '007', word: 'None', rate: 'nan', password: '<redacted>', essay },
    ...{ day: expect.stringContaining('2024'), box: { size: 3 }, tags: ['a'] },
  });
  expect(JSON.parse(await text('rows'))).toEqual(
    Array.from({ length: 450 }, (_, n) => ({ n, deep: [[[[[[[[n]]]]]]]] })),
  );
  expect(await text('loop')).toBe('["<cycle>"]');
  expect(await refused('text', 'huge')).toMatch('too large to show as JSON');

  const picture = { mimeType: 'image/gif', data: GIF };
  for (const name of ['gif', 'cat', 'album["copy"]']) expect(await image(name)).toEqual(picture);
  for (const name of ['essay', 'far', 'album["password"]'])
    expect(await refused('image', name)).toMatch('has no picture');
  expect(await refused('image', 'album["tagged"]')).toMatch('its bytes hold a secret');

  // A row needs no expression, and says which views suit it.
  const { variablesReference } = await session.request('evaluate', { expression: 'album' });
  expect(await content({ as: 'image', variablesReference, name: 'copy' })).toEqual(picture);
  const [copy, password] = await session.children({ variablesReference });
  expect(copy).toHaveProperty('__vscodeVariableMenuContext', 'image');
  expect(password).not.toHaveProperty('__vscodeVariableMenuContext');
  expect(await refused('text')).toMatch('"variablesReference" and "name"');
  expect(session.output()).toBe('');
});
