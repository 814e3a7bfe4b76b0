// A real MCP server on the official SDK, over streamable HTTP and SSE.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { z } from 'zod';
import { listen } from '../support';

function mirrorServer(events: EventEmitter): McpServer {
  const server = new McpServer({ name: 'mirror', version: '1' });
  const facts = {
    description: 'Reverses a word.',
    inputSchema: { word: z.string() },
    annotations: { readOnlyHint: true },
  };
  server.registerTool('mirror', facts, async ({ word }, { signal }) => {
    if (word === 'forever') {
      events.emit('waiting');
      await once(signal, 'abort');
      events.emit('cancelled', signal.reason);
    }
    if (word === '') throw new Error('that is no word');
    return { content: [{ type: 'text', text: word.split('').reverse().join('') }] };
  });
  return server;
}

export async function serveHttp() {
  const seen = { authorizations: new Set<string | undefined>(), opened: 0, closed: 0 };
  const events = new EventEmitter();
  let streamable: StreamableHTTPServerTransport;
  let sse: SSEServerTransport;
  const open = (transport: typeof streamable | typeof sse) => {
    seen.opened++;
    transport.onclose = () => void seen.closed++;
    return mirrorServer(events).connect(transport);
  };
  const http = createServer((request, response) => {
    seen.authorizations.add(request.headers.authorization);
    void (async () => {
      if (request.url === '/silent') return void events.emit('waiting');
      if (request.url === '/sse') return open((sse = new SSEServerTransport('/messages', response)));
      if (request.url!.startsWith('/messages')) return sse.handlePostMessage(request, response);
      if (request.url !== '/mcp') return void response.writeHead(404).end();
      if (!request.headers['mcp-session-id'])
        await open((streamable = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID })));
      return streamable.handleRequest(request, response);
    })();
  });
  return { origin: await listen(http), seen, events };
}
