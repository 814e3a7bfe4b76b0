import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { listen, MODEL_KEY, run } from '../support';

function* endless(): Generator<Buffer> {
  for (const chunk = Buffer.alloc(2 ** 20, ' '); ;) yield chunk;
}

test.for([200, 503])(
  'an endless reply with status %i fails at the limit, and is not asked for again',
  async (status) => {
    let requests = 0;
    const server = createServer((_, response) => {
      requests++;
      Readable.from(endless()).pipe(response.writeHead(status));
    });
    const env = { OPENAI_BASE_URL: `${await listen(server)}/v1`, OPENAI_API_KEY: MODEL_KEY };
    const { exitCode, stderr } = await run('>> Say [word].\n> show: <word>\n', { model: 'openai:m', env });
    expect(stderr).toContain('openai:m sent a reply larger than the limit of 64 MiB');
    expect({ exitCode, requests }).toEqual({ exitCode: 1, requests: 1 });
  },
);
