import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished } from 'vitest';
import { ENTRY, type Files, Project } from '../support';

/** A coding agent: the SDK's client, on the built server in a project of its own. */
export async function connectAgent(files: Files | Project, env: Record<string, string | undefined> = {}) {
  const project = files instanceof Project ? files : new Project(files);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [ENTRY, 'mcp'],
    cwd: project.dir,
    env: project.environment(env) as Record<string, string>,
  });
  const client = new Client({ name: 'agent', version: '1' });
  // The client reports here any line of stdout that is not the protocol.
  const strays: Error[] = [];
  client.onerror = (error) => strays.push(error);
  await client.connect(transport);
  onTestFinished(async () => {
    await client.close();
    expect(strays).toEqual([]);
  });

  const call = async (isError: boolean, action: string, fields: object, signal?: AbortSignal): Promise<string> => {
    const result = await client.callTool({ name: 'debug', arguments: { action, ...fields } }, undefined, { signal });
    const [{ text }] = result.content as [{ text: string }];
    expect(result.isError ?? false, text).toBe(isError);
    return text;
  };
  return {
    project,
    client,
    pid: transport.pid!,
    debug: (action: string, fields = {}, signal?: AbortSignal) => call(false, action, fields, signal),
    refusal: (action: string, fields = {}) => call(true, action, fields),
  };
}
