/** The actions that start, move and end a program. */
import { TIMED_OUT, within } from '../../../base/waiting';
import { isBackward, isMovement, type Movement } from '../../../worker/protocol/messages';
import { RequestFailed } from '../../client/client';
import { messageOf } from '../../failures';
import { required } from '../input';
import { maskDumps } from '../memory-dumps';
import { planOf } from '../plan';
import { newOutput, report } from '../report';
import type { Call, Run } from '../sessions';
import { textPage } from '../text';

/** Waits for `request` and then for a stop or the end, under one deadline. */
export async function waitAndReport(
  { session, timeoutMs, signal }: Call,
  request?: Promise<unknown>,
): Promise<string[]> {
  const halted = Promise.resolve(request).then(() => session.halted());
  try {
    await within(halted, timeoutMs, signal);
  } catch (error) {
    if (signal.aborted || (!session.isOver && session.notes.length === 0)) throw error;
    // What the adapter wrote often holds the cause, such as a compiler's errors.
    throw new Error([messageOf(error), ...session.notes.splice(0), ...newOutput(session)].join('\n'), { cause: error });
  }
  const lines = await report(session, signal, timeoutMs);
  return [...session.notes.splice(0), ...lines];
}

export async function start(call: Call): Promise<string[]> {
  const { input, sessions } = call;
  const session = (call.session = sessions.open(await planOf(input), input));
  return waitAndReport(call).catch((error: unknown) => {
    if (session.failure) void sessions.end(session);
    throw error;
  });
}

async function move(call: Call, movement: Movement, threadId = call.input.threadId): Promise<string[]> {
  const { session } = call;
  const isRunning = session.isStarting || (!session.isOver && session.target.stopped.size === 0);
  const hasNoStop = isRunning || (session.isOver && !session.stop);
  if (hasNoStop && movement === 'continue') return waitAndReport(call);
  const stop = await session.currentStop();
  if (session.stopsSeen.has(stop)) return waitAndReport(call, session.move(threadId ?? stop.threadId, movement));
  return [
    'The program had reached a stop that you have not seen, so it was not moved.',
    ...(await waitAndReport(call)),
  ];
}

export function moving(movement: Movement): Run {
  return (call) => move(call, movement);
}

export async function goTo(call: Call): Promise<string[]> {
  const { session } = call;
  const { callId, moment, edge, threadId } = call.input;
  // Some models fill in a 0 for a field that they do not use.
  const destination = edge ? { edge } : callId ? { call: callId } : { moment };
  if (moment === undefined && !edge && !callId) throw new Error('The action go_to needs "callId", "moment" or "edge".');
  const stop = await session.currentStop();
  return waitAndReport(call, session.goTo(threadId ?? stop.threadId, destination));
}

export const pause: Run = (call) => waitAndReport(call, call.session.pause(call.input.threadId));

export async function restart(call: Call): Promise<string[]> {
  const { session, input } = call;
  await session.breakpoints.set(input);
  const { reuseAnswers, returnHere, fresh, keep, threadId } = input;
  const isStopped = session.target.stopped.size > 0;
  const kediThreadId = returnHere && isStopped ? (threadId ?? (await session.currentStop()).threadId) : undefined;
  const how = {
    kediReuseAnswers: reuseAnswers,
    kediReturnHere: returnHere,
    kediThreadId,
    kediFresh: fresh,
    kediKeep: keep,
  };
  return waitAndReport(call, session.restart(how, input.stopOnEntry));
}

export async function terminate({ session, sessions, input }: Call): Promise<string[]> {
  const detaches = session.isAttached && !session.isOver && !input.kill;
  if (session.isAttached && !session.isOver && input.kill) {
    const { capabilities, client } = session.tree.root.target;
    if (!capabilities.supportTerminateDebuggee) session.require('supportsTerminateRequest', '"kill"');
    await (capabilities.supportsTerminateRequest
      ? client.request('terminate')
      : client.request('disconnect', { terminateDebuggee: true }));
  }
  await sessions.end(session);
  const outcome = detaches ? 'detached, and the program goes on ("kill": true would have ended it)' : 'terminated';
  return [`Session ${session.id} ${outcome}.`, ...newOutput(session)];
}

export async function customRequest(call: Call): Promise<string[]> {
  const { session, input, timeoutMs, signal } = call;
  const command = required(input, 'command');
  const { threadId, frameId } = input.arguments ?? {};
  // These go the usual way, or the session would think that the program still stands where it was.
  if (command === 'restart' || command === 'pause') throw new Error(`Use the action ${command}.`);
  // Their bodies hold bytes, in which no text could be masked.
  if (command === 'readMemory') throw new Error('Use the action read_memory.');
  if (command === 'disassemble') throw new Error('Use the action disassemble.');
  if (command === 'restartFrame' && typeof frameId === 'number')
    return waitAndReport(call, session.target.restartFrame(frameId));
  if (isMovement(command)) {
    if (isBackward(command)) session.require('supportsStepBack', command);
    return move(call, command, typeof threadId === 'number' ? threadId : input.threadId);
  }
  const response = await within(session.target.client.send(command, input.arguments), timeoutMs, signal);
  if (response === TIMED_OUT) return [`The request is still running after ${timeoutMs} ms; nothing was killed.`];
  if (!response.success) throw new Error(await maskDumps(session, new RequestFailed(response).message));
  const body = response.body as { result?: unknown } | null | undefined;
  if (typeof body?.result === 'string') body.result = await maskDumps(session, body.result);
  return response.body == null
    ? ['Done.']
    : textPage(session.masking.json(response.body, input.arguments), input.start);
}
