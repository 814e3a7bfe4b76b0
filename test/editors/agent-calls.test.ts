/** Snippets, artifacts, a compaction and an outside agent's turn, on the page of model calls and in the MCP tool. */
import { buildSync } from 'esbuild';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { quote } from 'shlex';
import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { FIRST, read, TOOLS } from '../artifacts/support';
import { connectAgent } from '../mcp/support';
import { serve } from '../providers/servers';
import { calls, commandLine, DONE, lines, ModelServer, Project, run } from '../support';
import { newPage } from './support/browser';

const PROGRAM = [
  ...TOOLS,
  ...['@price(item: str) -> int:', '  = `len(item)`'],
  ...['@coded():', '  > use: price', '  > codemode:', '    preload_tools: price', '  [a] << Add up', '  = <a>'],
  ...['@compacted():', '  > model: anthropic:claude-sonnet-4-6', '  > history:', '    enabled: true'],
  ...['    compaction_mode: native', '  [a] << Go on', '  = <a>'],
  ...['[one] << Find the failure', '> show: <one>', '> show: <coded()>', '> show: <compacted()>'],
];
const COMPACTED = {
  content: [
    { type: 'compaction', content: 'They spoke of cats.' },
    { type: 'text', text: 'on' },
  ],
  stop_reason: 'end_turn',
  usage: { input_tokens: 40, output_tokens: 5 },
};

test('the page and the MCP tool show what code, artifacts, a compaction and an outside agent did', async () => {
  const model = await ModelServer.start(
    calls('log'),
    read({ offset: 1000, max_chars: 60 }),
    calls('run_artifact_code', {
      code: `print("counting")\nlen("".join(iter_artifact("${FIRST}")))`,
      artifact_refs: [FIRST],
    }),
    DONE,
    calls('execute_code', { code: 'cost = await price(item="egg")\nprint("egg costs", cost)\ncost / 0' }),
    calls('execute_code', { code: 'cost * 2' }),
    DONE,
  );
  const anthropic = await serve({ raw: COMPACTED });
  const entryPoints = [join(import.meta.dirname, '..', 'agents', 'acp-agent.ts')];
  const agent = buildSync({ entryPoints, bundle: true, platform: 'node', write: false }).outputFiles[0]?.text ?? '';
  const project = new Project({ 'agent.cjs': agent, log: '' });
  const command = `  command: ${quote(process.execPath)} ${quote(project.path('agent.cjs'))}`;
  project.write({
    'main.kedi': lines('> import: outside', ...PROGRAM, '> show: <outside()>'),
    'outside.kedi': lines('> agent: acp:', command, '@outside():', '  [a] << Please work', '  = <a>', '> export: *'),
  });
  const env = { ...anthropic.env, ...model.env, LOG: project.path('log'), SHOP_TOKEN: 'hush-hush-4711' };
  const trace = project.path('run.keditrace');
  const outcome = await run(project, { env, model: 'openai:m', python: pythonOf('monty-venv'), trace });
  expect(outcome).toMatchObject({ exitCode: 0, stderr: '' });

  await commandLine(project, ['report', 'run.keditrace', '--out', 'run.html']);
  const [page, mcp] = await Promise.all([newPage(), connectAgent(project, env)]);
  await page.goto(pathToFileURL(project.path('run.html')).href);
  await mcp.debug('launch', { program: 'run.keditrace' });
  const details = page.getByRole('region', { name: 'Selected call' });
  const part = (title: string) => details.locator(`section[aria-label="${title}"] > pre`).allTextContents();
  const bothShow = async (callId: number, ...texts: string[]) => {
    await page.getByRole('option', { name: new RegExp(`^Call ${callId},`) }).click();
    await details.getByRole('heading', { name: new RegExp(`^Call ${callId}:`) }).waitFor();
    const told = await mcp.debug('model_calls', { callId });
    for (const shown of [await details.innerText(), told]) for (const text of texts) expect(shown).toContain(text);
    return told;
  };

  await bothShow(1, `stored as ${FIRST}`, 'the model saw characters 1000-1060', 'its code read 400000 characters');
  expect(await part('Arguments')).toEqual([`run_artifact_code({"artifact_refs":["${FIRST}"]})`]);
  expect(await bothShow(2, 'from code')).toContain('    cost / 0\n  output:\n    egg costs 3\n  result:');
  expect(await part('Arguments')).toEqual([]);
  expect(await part('Output')).toEqual(['egg costs 3\n']);
  expect(await part('Result')).toEqual([expect.stringContaining('"line":3'), '{"output":"","result":6}']);
  expect(await details.locator('.problem').allTextContents()).toEqual(['Line 3: ZeroDivisionError: division by zero']);
  await bothShow(3, 'They spoke of cats.');
  await bothShow(4, 'Look first.', 'milk, <redacted>', 'Kedi approves no tool of an outside agent');
});
