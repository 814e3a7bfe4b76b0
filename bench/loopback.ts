/** A Chat Completions server for the rows on model calls. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Variables } from './processes';

const ANSWER = JSON.stringify({
  choices: [{ index: 0, message: { role: 'assistant', content: '{"capital":"Lima"}' }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 37, completion_tokens: 11 },
});

/** Serves `work`, which must make exactly `calls`, and tells when the first request came and the last answer went. */
export async function serveCalls<Result>(
  { calls, delayMs }: { calls: number; delayMs: number },
  work: (env: Variables) => Promise<Result>,
): Promise<{ firstRequestAt: number; lastAnswerAt: number; result: Result }> {
  let first: number | undefined;
  let last = NaN;
  let answered = 0;
  const server = createServer((request, response) => {
    first ??= performance.now();
    const answer = (): void => {
      response.setHeader('content-type', 'application/json').end(ANSWER);
      answered++;
      last = performance.now();
    };
    request.resume().on('end', delayMs > 0 ? () => setTimeout(answer, delayMs) : answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const result = await work({
      OPENAI_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
      OPENAI_API_KEY: 'loopback-benchmark-key',
      KEDI_ADAPTER_MODEL: 'openai:loopback',
      KEDI_PARALLEL: '8',
      no_proxy: '127.0.0.1',
    });
    if (answered !== calls) throw new Error(`The server answered ${answered} calls, not ${calls}.`);
    return { firstRequestAt: first ?? NaN, lastAnswerAt: last, result };
  } finally {
    server.close().closeAllConnections();
  }
}
