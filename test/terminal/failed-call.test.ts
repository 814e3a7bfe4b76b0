import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { CommandLine, lines, ModelServer } from '../support';

/** The first call fails once the second, which is then the latest, is on its way. */
const PROGRAM = lines('> model: openai:m', '>> First [a].', '>> Second [b].', '> show: <b> <a>');

async function failingModel() {
  const model = await ModelServer.start(
    { expect: ['First'], status: 400, hold: true },
    { expect: ['Second'], fields: { b: 'fine' } },
  );
  void model.request(1).then(() => model.requests.forEach((request) => request.release()));
  return model;
}

test('at an error, prompt and answer are those of the call that failed', async () => {
  const terminal = new CommandLine(PROGRAM, ['debug', 'main.kedi'], (await failingModel()).env);
  terminal.process.stdin.end(lines('continue', 'prompt', 'answer'));
  const { stdout } = await terminal.finished();
  expect(stdout).toMatch(/Prompt of call 1\n[^]*First \[a\][^]*Call 1 has no answer\./);
  expect(stdout).not.toContain('Prompt of call 2');
});

test("an agent's stop at that error names the call and gives its prompt", async () => {
  const agent = await connectAgent(PROGRAM, (await failingModel()).env);
  expect(await agent.debug('launch', { program: 'main.kedi', stopOnEntry: false })).toMatch(
    /Model call 1 failed.*callId=1.*\n +prompt: .*First \[a\]/,
  );
});
