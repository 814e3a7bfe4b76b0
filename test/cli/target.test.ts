import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { encodeFrame, FrameReader } from '../../src/adapter/framing';
import { DapClient } from '../../src/client/client';
import { Target } from '../../src/client/target';

/** A target whose adapter answers as the test says. A handler that throws refuses the request. */
function targetOf(handlers: Record<string, (args: { threadId?: number }) => unknown>) {
  const [fromAdapter, toAdapter] = [new PassThrough(), new PassThrough()];
  const send = (message: object) => fromAdapter.write(encodeFrame({ seq: 1, ...message }));
  const frames = new FrameReader(10_000);
  toAdapter.on('data', (chunk) => {
    for (const { seq, command, arguments: args } of frames.read(chunk) as Iterable<Dap.Request>) {
      const response = { type: 'response', request_seq: seq, command };
      try {
        send({ ...response, success: true, body: handlers[command](args) });
      } catch (error) {
        send({ ...response, success: false, message: (error as Error).message });
      }
    }
  });
  const tell = (event: string, body?: object) => send({ type: 'event', event, body });
  return { target: new Target(new DapClient(fromAdapter, toAdapter)), tell };
}

const refuse = (message: string): never => {
  throw new Error(message);
};

test.each([
  ['is empty', () => ({ stackFrames: [] })],
  ['is refused', () => refuse('No goroutine yet.')],
])('a stop whose stack %s is a stop all the same', async (_, stackTrace) => {
  const { target, tell } = targetOf({ stackTrace });
  tell('stopped', { reason: 'entry', threadId: 1 });
  expect(await target.nextStop()).toEqual({ kind: 'stopped', stop: { reason: 'entry', threadId: 1, frames: [] } });
});

test('a stop that names no thread is the first thread’s', async () => {
  const { target, tell } = targetOf({
    threads: () => ({ threads: [{ id: 7 }] }),
    stackTrace: () => ({ stackFrames: [] }),
  });
  tell('stopped', { reason: 'pause', allThreadsStopped: true });
  expect(await target.nextStop()).toMatchObject({ kind: 'stopped', stop: { reason: 'pause', threadId: 7 } });
});

test('a program that ends while its stack is asked for has ended, not stopped', async () => {
  const { target, tell } = targetOf({ stackTrace: () => (tell('terminated'), refuse('It is gone.')) });
  tell('stopped', { reason: 'step', threadId: 1 });
  expect(await target.nextStop()).toEqual({ kind: 'ended' });
});

test('a restart that fails ends the run, also for whoever is waiting', async () => {
  const { target } = targetOf({ restart: () => refuse('A syntax error.') });
  const halt = target.nextStop();
  await expect(target.restart()).rejects.toThrow('A syntax error.');
  expect(await halt).toEqual({ kind: 'ended' });
});

test('a pause fails only if no thread takes it', async () => {
  const threads = [{ id: 1 }, { id: 2 }];
  const { target } = targetOf({
    threads: () => ({ threads }),
    pause: ({ threadId }) => threadId === 2 && refuse('No thread 2.'),
  });
  await target.pause();
  threads.shift();
  await expect(target.pause()).rejects.toThrow('No thread 2.');
});
