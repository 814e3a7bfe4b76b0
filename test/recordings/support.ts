import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { MODEL_KEY } from '../support';
import { listen } from '../support/loopback';

/** A model that answers each prompt with its own words and a serial number, after the latency that it is given. */
export async function echoModel(latencyMs: (prompt: string, serial: number) => number | Promise<number> = () => 0) {
  const prompts: string[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const { messages } = (await json(incoming)) as { messages: { content: string }[] };
    const prompt = messages.at(-1)!.content;
    const serial = prompts.push(prompt);
    await delay(await latencyMs(prompt, serial));
    const message = { role: 'assistant', content: `${prompt} (${serial})` };
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }] }));
  });
  return { prompts, env: { OPENAI_BASE_URL: `${await listen(server)}/v1`, OPENAI_API_KEY: MODEL_KEY } };
}

/** Parts 0 to 3 are answered last first. */
export const lastFirst = (prompt: string): number => 600 - 150 * Number(/^Part (\d)/.exec(prompt)?.[1] ?? 4);
