import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { encodeFrame } from '../../src/adapter/framing';
import { DapClient } from '../../src/client/client';
import { spawnAdapter } from '../support/spawn';
import { schemaViolation } from '../support/dap-schema';

/** A client whose adapter is the test itself. */
function connect() {
  const [fromAdapter, toAdapter] = [new PassThrough(), new PassThrough()];
  const tell = (message: object) => fromAdapter.write(encodeFrame({ seq: 1, ...message }));
  return { client: new DapClient(fromAdapter, toAdapter), fromAdapter, toAdapter, tell };
}

test('responses find their requests in any order, and a failure carries the adapter’s message', async () => {
  const { client, tell } = connect();
  const [threads, pause] = [client.request('threads'), client.request('pause', { threadId: 9 })];
  tell({ type: 'response', request_seq: 2, command: 'pause', success: false, message: 'No thread 9.' });
  tell({ type: 'response', request_seq: 1, command: 'threads', success: true, body: { threads: [] } });
  await expect(pause).rejects.toThrow('No thread 9.');
  expect(await threads).toEqual({ threads: [] });
});

test('a reverse request is refused, not left waiting', async () => {
  const { toAdapter, tell } = connect();
  tell({ type: 'request', command: 'runInTerminal' });
  await expect.poll(() => String(toAdapter.read())).toMatch(/"request_seq":1,.*"success":false/);
});

test('events that came before the end can still be taken, and then every wait fails', async () => {
  const { client, fromAdapter, tell } = connect();
  const exits = client.collect('exited');
  const unanswered = client.request('threads');
  tell({ type: 'event', event: 'exited', body: { exitCode: 3 } });
  fromAdapter.end();
  await expect(unanswered).rejects.toThrow('has ended');
  expect((await exits.take()).body.exitCode).toBe(3);
  await expect(exits.take()).rejects.toThrow('has ended');
  await expect(client.request('threads')).rejects.toThrow('has ended');
});

test('a garbled frame, or a command that cannot start, fails the requests with the cause', async () => {
  const { client, fromAdapter } = connect();
  fromAdapter.write('Length: 2\r\n\r\n{}');
  await expect(client.request('threads')).rejects.toThrow('Content-Length');
  await expect(spawnAdapter('./no-such-adapter', []).client.request('threads')).rejects.toThrow('ENOENT');
});

test('the harness tells a message that breaks the protocol’s schema from one that keeps it', () => {
  const stopped = { seq: 1, type: 'event', event: 'stopped' };
  expect(schemaViolation({ ...stopped, body: { reason: 'step', threadId: 1 } })).toBeUndefined();
  expect(schemaViolation({ ...stopped, body: { threadId: 1 } })).toContain('reason');
  const threads = { seq: 1, type: 'response', request_seq: 1, command: 'threads', success: true };
  expect(schemaViolation({ ...threads, body: { threads: [{ id: '1', name: 'main' }] } })).toContain('integer');
});
