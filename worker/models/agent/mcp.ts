/** A connection to one MCP server, whose tools become ours. Imported only when a call has a server. */
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { createHash } from 'node:crypto';
import { fetch } from 'undici';
import { limits } from '../../../base/limits';
import { settlesWithin, TIMED_OUT, within } from '../../../base/waiting';
import { KediError } from '../../errors';
import { parseExactly } from '../exact-json';
import { prepareNetwork } from '../../../base/network/dispatcher';
import type { JsonSchema, ToolDefinition } from '../request';
import {
  AjvJsonSchemaValidator,
  Client,
  ErrorCode,
  McpError,
  SSEClientTransport,
  StdioClientTransport,
  StreamableHTTPClientTransport,
} from './mcp-sdk';
import type { Tool } from './tool';

export type McpServer = { name: string } & (
  | { transport: 'stdio'; command: string; args: string[]; env: Record<string, string>; cwd?: string }
  | { transport: 'streamable-http' | 'sse'; url: string; headers: Record<string, string> }
);

export interface McpConnection {
  tools: Tool[];
  /** Never rejects. */
  close(): Promise<void>;
}

const GOODBYE_MS = 2000;
/** Not the server's answer to a call, so nothing that the model could put right. */
const BROKEN: number[] = [ErrorCode.ConnectionClosed, ErrorCode.RequestTimeout];

/** Once `signal` aborts, it rejects with the reason and leaves nothing running. */
export async function connect(server: McpServer, signal: AbortSignal): Promise<McpConnection> {
  const client = new Client({ name: 'kedi-debugger', version: '1' });
  const transport = await transportTo(server);
  signal.throwIfAborted();
  const cancellations = watchCancellations(transport);
  const close = async (): Promise<void> => {
    await settlesWithin(Promise.all(cancellations), GOODBYE_MS);
    if (transport instanceof StreamableHTTPClientTransport)
      await settlesWithin(transport.terminateSession(), GOODBYE_MS);
    await client.close().catch(() => undefined);
  };
  try {
    const listing = client.connect(transport).then(() => listTools(client));
    const listed = await within(listing, limits.mcpConnectMs, signal);
    if (listed === TIMED_OUT) throw new Error(`there was no answer within ${limits.mcpConnectMs / 1000} s`);
    return { tools: listed.map((tool) => toolOf(server, tool, runner(client, server, tool.name))), close };
  } catch (error) {
    await close();
    signal.throwIfAborted();
    throw failure(server, 'could not be connected', error);
  }
}

/** For a replay, which has the tools' results too. */
export function unconnected(server: McpServer, listed: ToolDefinition[]): McpConnection {
  const run = (): Promise<never> => Promise.reject(failure(server, 'cannot be called', new Error('this is a replay')));
  return { tools: listed.map((tool) => toolOf(server, tool, run)), close: () => Promise.resolve() };
}

/** A server's address and arguments may hold a credential that nothing recognises, so no file gets them. */
export function digestOf(server: McpServer): string {
  const words = [server.name, ...(server.transport === 'stdio' ? server.args : [])];
  return createHash('sha256').update(JSON.stringify(words)).digest('base64').slice(0, 16);
}

/** The SDK does not wait for a notice of cancellation to leave, and closing the connection would cut it off. */
function watchCancellations(transport: Transport): Promise<void>[] {
  const notices: Promise<void>[] = [];
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    const sent = send(message, options);
    if ('method' in message && message.method === 'notifications/cancelled') notices.push(sent);
    return sent;
  };
  return notices;
}

async function transportTo(server: McpServer): Promise<Transport> {
  if (server.transport === 'stdio') {
    const { command, args, cwd } = server;
    // The SDK adds only the likes of PATH and HOME. The markers let the end of the run find the server's daemons.
    const markers = Object.keys(process.env).filter((name) => name.startsWith('KEDI_DEBUGGER_RUN_'));
    const env = { ...Object.fromEntries(markers.map((name) => [name, '1'])), ...server.env };
    return new StdioClientTransport({ command, args, cwd, env, stderr: 'inherit' });
  }
  const dispatcher = await prepareNetwork();
  const send = (url: string | URL, init?: object): Promise<unknown> => fetch(url, { ...init, dispatcher });
  const options = { requestInit: { headers: server.headers }, fetch: send as FetchLike };
  const Remote = server.transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Remote(new URL(server.url), options);
}

async function listTools(client: Client): Promise<ToolDefinition[]> {
  const tools: ToolDefinition[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor });
    for (const { name, description = '', inputSchema } of page.tools)
      tools.push({ name, description, parameters: inputSchema as JsonSchema });
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

/** The SDK takes arguments as JavaScript numbers, and an id that lost its last digits would name something else. */
function inexactIntegerIn(text: string): { problems: string[] } | undefined {
  const problems: string[] = [];
  parseExactly(text, (digits) => problems.push(`${digits} is too large to send exactly as a number`));
  return problems.length > 0 ? { problems } : undefined;
}

function toolOf(server: McpServer, { name, description, parameters }: ToolDefinition, run: Tool['run']): Tool {
  return {
    name,
    description,
    parameters,
    risk: 'mutating',
    origin: 'mcp',
    isReplayable: true,
    server,
    check: (text) => Promise.resolve(inexactIntegerIn(text) ?? check(parameters, JSON.parse(text))),
    run,
  };
}

function runner(client: Client, server: McpServer, name: string): Tool['run'] {
  return async ({ data }, _, signal) => {
    // The SDK keeps listening after the answer, and would send the server our reason, so it gets a signal of its own.
    const stop = new AbortController();
    const cancel = (): void => stop.abort('The caller was cancelled.');
    signal?.addEventListener('abort', cancel);
    const result = (await client
      .callTool({ name, arguments: data }, undefined, { timeout: limits.mcpCallMs, signal: stop.signal })
      .finally(() => signal?.removeEventListener('abort', cancel))
      .catch((error: unknown) => {
        signal?.throwIfAborted();
        const isRefusal = error instanceof McpError && !BROKEN.includes(error.code);
        throw isRefusal ? new KediError('ValueError', error.message) : failure(server, `failed in ${name}`, error);
      })) as CallToolResult;
    if (result.isError) throw new KediError('ValueError', textOf(result));
    return textOf(result);
  };
}

function check(schema: object, data: unknown): { problems: string[] } | Record<string, never> {
  try {
    const { valid, errorMessage } = new AjvJsonSchemaValidator().getValidator(schema)(data);
    return valid ? {} : { problems: [errorMessage] };
  } catch {
    // A schema that Ajv cannot compile is left for its server to enforce.
    return {};
  }
}

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent) return JSON.stringify(structuredContent);
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return JSON.stringify(part);
    if (part.type === 'resource' && 'text' in part.resource) return part.resource.text;
    return `(The tool also returned binary ${part.type} content, which cannot be passed on.)`;
  });
  return parts.join('\n');
}

function failure({ name }: McpServer, what: string, error: unknown): KediError {
  const { message, cause } = error as Error;
  const detail = cause instanceof Error ? ` (${cause.message})` : '';
  return new KediError('McpError', `the MCP server '${name}' ${what}: ${message}${detail}`);
}
