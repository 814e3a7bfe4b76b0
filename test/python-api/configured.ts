import { commandLine, type Files, lines, messagesOf, ModelServer, type Turn } from '../support';

/** A query of one raw prompt, whose argument is `text`. `rows` stand before the prompt. */
export const query = (name: string, options = '', rows: string[] = [], keyword = 'def'): string[] => [
  `@kedi.query(${options})`,
  `${keyword} ${name}(text):`,
  '    """kedi',
  ...[...rows, '[reply] << <text>', '= `reply`', '"""'].map((row) => `    ${row}`),
];

/** Prints the first line of the error that a function raises. */
export const FAILS = [
  'def fails(action):',
  '    try: action()',
  '    except Exception as error: print(str(error).splitlines()[0])',
  '    else: print("no error")',
];

export const application = (...rows: string[]): string => lines('import asyncio, kedi, os, threading', ...rows);

/** Runs `app.py` against scripted turns. */
export async function runApplication(rows: string[], turns: Turn[] = [], files: Exclude<Files, string> = {}) {
  const model = await ModelServer.start(...turns);
  const env = { ...model.env, KEDI_ADAPTER_MODEL: 'openai:default' };
  const outcome = await commandLine({ 'app.py': application(...rows), ...files }, ['run', 'app.py'], { env });
  const { bodies } = model;
  return {
    ...outcome,
    printed: outcome.stdout.split('\n').slice(0, -1),
    bodies,
    models: bodies.map((body) => body.model),
    users: messagesOf('user', bodies),
    systems: messagesOf('system', bodies).map(([text]) => text),
  };
}
