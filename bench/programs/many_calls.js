// The calls of the row `model-calls`, made directly with the AI SDK.
import { createOpenAI } from '@ai-sdk/openai';
import { generateText, jsonSchema, Output } from 'ai';

const model = createOpenAI().chat('loopback');
const schema = jsonSchema({ type: 'object', properties: { capital: { type: 'string' } }, required: ['capital'] });
let next = 0;

async function work() {
  while (next < 1000) {
    const prompt = `The capital of country ${next++} is [capital].`;
    const { output } = await generateText({ model, prompt, output: Output.object({ schema }), maxRetries: 0 });
    if (output.capital !== 'Lima') throw new Error(`The answer was ${output.capital}.`);
  }
}

await Promise.all(Array.from({ length: Number(process.env.KEDI_PARALLEL) }, work));
