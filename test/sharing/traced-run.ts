import { expect } from 'vitest';
import { commandLine, lines, MODEL_KEY, ModelServer, Project } from '../support';

/** Each part would end the element that holds the page's data, run a script or load something, were it not text. */
export const MARKUP =
  '</script><!--<script>window.ran=1</script><img src="x.png" onerror="window.ran=1"><style>*{display:none}</style>' +
  '<a href="javascript:window.ran=1">&amp; $&</a>';

const PROGRAM = lines(
  '> model: openai:gpt-6-luna',
  '> approval: allow',
  '@find_order(note: str) -> str:',
  '  = Left the depot. <note>',
  '',
  '[ticket] = `open("ticket.txt").read()`',
  '>> From 1 to 5, the urgency of "<ticket>" is [urgency: int].',
  '> show: Urgency <urgency> for <ticket>',
  '> use: find_order',
  '[status] << Look up the order in "<ticket>"',
  '> show: <status>',
  '[reply] << Answer the customer. <status>',
  '= <reply>',
);

/**
 * Leaves `run.keditrace` in a project, with no source beside it. Its calls are a repaired answer, a tool loop whose
 * answer quotes the key, and one that the provider refuses, which ends the run.
 */
export async function tracedRun(): Promise<Project> {
  const model = await ModelServer.start(
    { expect: ['the urgency of'], fields: { urgency: 'high' }, delayMs: 30 },
    { expect: ['the urgency of', 'high'], fields: { urgency: 4 }, delayMs: 20 },
    { expect: ['Look up'], tool: { name: 'find_order', arguments: { note: MARKUP } }, delayMs: 40 },
    { expect: ['Look up', 'depot'], text: `<think>The tool knows.</think>Sent. ${MARKUP} ${MODEL_KEY}`, delayMs: 20 },
    { expect: ['Answer the customer'], status: 403 },
  );
  const [ran, shared] = [new Project({ 'support.kedi': PROGRAM, 'ticket.txt': MARKUP }), new Project()];
  const args = ['run', '--trace', shared.path('run.keditrace'), 'support.kedi'];
  const { exitCode, stderr } = await commandLine(ran, args, { env: model.env });
  expect({ exitCode, problems: model.problems }, stderr).toEqual({ exitCode: 1, problems: [] });
  return shared;
}
