/** Runs and sessions whose model is a `ModelServer`, the turns that script it, and readers of what it was sent. */
import { type ModelRequest, ModelServer, type Turn } from './model-server';
import { debug, type LaunchOptions, run } from './session';
import { lines } from './source';

type Bodies = ModelRequest['body'][];

export const DONE: Turn = { text: 'done' };
export const texts = (...answers: string[]): Turn[] => answers.map((text) => ({ text }));
export const calls = (name: string, given: unknown = {}): Turn => ({ tool: { name, arguments: given } });

/** For each request, the contents of its messages in this role. */
export const messagesOf = (role: string, bodies: Bodies): string[][] =>
  bodies.map(({ messages }) =>
    (messages as { role: string; content: string }[]).filter((each) => each.role === role).map((each) => each.content),
  );

/** What the model was told of each tool call, by the last request. */
export const toolResults = ({ bodies }: { bodies: Bodies }): string[] => messagesOf('tool', bodies).at(-1)!;

/** Runs a program, one call at a time unless `env` says otherwise, against scripted turns. */
export async function ask(program: string[], turns: Turn[], env: Record<string, string> = {}, files = {}) {
  const model = await ModelServer.start(...turns);
  const outcome = await run(
    { 'main.kedi': lines(...program), ...files },
    { model: 'openai:default', env: { ...model.env, KEDI_PARALLEL: '0', ...env } },
  );
  const { bodies, problems } = model;
  const systems = messagesOf('system', bodies).map(([text]) => text);
  return { ...outcome, bodies, problems, users: messagesOf('user', bodies), systems };
}

/** Launches a program, given as its text or its rows, against scripted turns. */
export async function debugWithModel(program: string | string[], turns: Turn[], options: LaunchOptions = {}) {
  const model = await ModelServer.start(...turns);
  const source = Array.isArray(program) ? lines(...program) : program;
  return { model, session: await debug(source, { model: 'openai:m', ...options, env: model.env }) };
}
