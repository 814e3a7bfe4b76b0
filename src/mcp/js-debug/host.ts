/**
 * A program that serves DAP on stdio from the folder of js-debug's extension, its one argument. Where js-debug would
 * ask VS Code for a child session, the client gets `startDebugging`, with a port in `connect` that takes one connection.
 */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { limits } from '../../../base/limits';
import { LOOPBACK } from '../../../base/platform';
import { encodeFrame, FrameReader } from '../../adapter/framing';
import { type Configuration, type EditorSession, loadExtension } from './editor';

const clients = new Map<EditorSession, Writable>();
/** Counts down, to stay clear of js-debug's own numbers. */
let seq = 2 ** 31;

const extension = loadExtension(process.argv[2] ?? '.', tmpdir(), (configuration, parent) => {
  void offerChild(configuration, parent);
});

function onMessages(input: Readable, listener: (message: Partial<Dap.Request>) => void): void {
  const frames = new FrameReader(limits.adapterMessageBytes);
  input.on('data', (chunk: Buffer) => {
    for (const message of frames.read(chunk)) listener(message);
  });
}

/** Resolves once the client has gone. */
async function serve(configuration: Configuration, input: Readable, output: Writable): Promise<void> {
  const session: EditorSession = { id: randomUUID(), name: '', configuration };
  const gone = new Promise((resolve) => input.on('error', resolve).on('close', resolve));
  clients.set(session, output);
  const adapter = connect(await extension.open(session)).on('error', () => undefined);
  adapter.on('close', () => output.end());
  onMessages(adapter, (message) => output.write(encodeFrame(message)));
  onMessages(input, (message) => {
    if (message.command === 'launch' || message.command === 'attach') Object.assign(configuration, message.arguments);
    if (message.command !== 'startDebugging') adapter.write(encodeFrame(message));
  });
  await gone;
  clients.delete(session);
  adapter.destroy();
  extension.close(session);
}

async function offerChild(configuration: Configuration, parent: EditorSession): Promise<void> {
  const server = createServer({ noDelay: true }, (socket) => {
    server.close();
    // The process may have ended meanwhile.
    serve(configuration, socket, socket).catch(() => socket.destroy());
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const address = { host: LOOPBACK, port: (server.address() as AddressInfo).port };
  const args = { request: configuration.request, configuration: { ...configuration, connect: address } };
  // A child may outlive its parent.
  const client = clients.get(parent) ?? process.stdout;
  client.write(encodeFrame({ seq: --seq, type: 'request', command: 'startDebugging', arguments: args }));
}

// Closing a session ends its program and removes its pipes.
process.on('exit', () => clients.forEach((_, session) => extension.close(session)));
process.on('SIGTERM', () => process.exit());
// VS Code only logs what an extension leaves unhandled, and js-debug counts on that.
process.on('unhandledRejection', () => undefined);
// Its own "Assertion failed" would read as the program's.
console.assert = () => undefined;
void serve({}, process.stdin, process.stdout).finally(() => process.exit());
