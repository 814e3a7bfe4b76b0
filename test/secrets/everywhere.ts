import { readFileSync } from 'node:fs';
import { TraceFile } from '../../worker/protocol/trace/reader';
import { connectAgent } from '../mcp/support';
import { commandLine, debug, type Project } from '../support';

/** Runs a program that captures `reply`, and gives what the editor, its trace, the MCP tool and a report show of it. */
export async function shownEverywhere(project: Project, options: object): Promise<string> {
  const trace = project.path('run.keditrace');
  const session = await debug(project, { ...options, trace, filters: ['model_result', 'model_code'] });
  const shown: unknown[] = [];
  const expand = async (variablesReference: number): Promise<void> => {
    const { variables } = await session.request('variables', { variablesReference });
    shown.push(variables);
    for (const row of variables) if (row.variablesReference) await expand(row.variablesReference);
  };
  const calls = readFileSync(project.path('main.kedi'), 'utf8').split('] <<').length - 1;
  for (let ended = 0; ended < calls;) {
    const stop = await session.stopped();
    const { scopes } = await session.request('scopes', { frameId: stop.frames[0]!.id });
    for (const { name, variablesReference } of scopes) if (name !== 'Model calls') await expand(variablesReference);
    if (stop.body.description !== 'model_code') shown.push(await session.request('kediModelCalls', { id: ++ended }));
    await stop.resume('continue');
  }
  await session.finished();
  shown.push(await session.request('kediArtifacts', { id: 1 }), session.output('stdout'), session.output('stderr'));

  const file = new TraceFile(trace);
  shown.push([...file.calls(), ...file.entries('recorded'), ...file.entries('output')]);
  file.close();
  const agent = await connectAgent({});
  await agent.debug('launch', { program: trace });
  shown.push(await agent.debug('model_calls', { callId: calls }), await agent.debug('why', { expression: 'reply' }));
  await commandLine(project, ['report', trace, '--out', 'report.html']);
  shown.push(readFileSync(project.path('report.html'), 'utf8'));
  return JSON.stringify(shown);
}
