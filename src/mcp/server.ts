/** The MCP server that lets a coding agent debug. Standard output carries the protocol and nothing else. */
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import { name, version } from '../../package.json';
import { Sessions } from './sessions';
import { callTool, TOOL } from './tool';

/** Serves until the client leaves or a signal comes, then ends every session and this process. */
export async function serveMcp(): Promise<void> {
  const sessions = new Sessions();
  // The low-level server, since the other one makes the schema and words the errors itself.
  const server = new Server({ name, version }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [TOOL] }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
    if (params.name === TOOL.name) return callTool(sessions, params.arguments, signal);
    throw new McpError(ErrorCode.InvalidParams, `There is no tool "${params.name}"; the only one is "${TOOL.name}".`);
  });

  const over = new Promise<unknown>((resolve) => {
    server.onclose = () => resolve(undefined);
    process.stdin.on('end', resolve).on('close', resolve);
    process.stdout.on('error', resolve);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  await server.connect(new StdioServerTransport());
  await over;
  await server.close();
  await sessions.endAll();
  process.exit(0);
}
