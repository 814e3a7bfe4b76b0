/** The outside agents of a run. Each request is one turn, in a session of its own. */
import type { ActiveSession, ContentBlock, PromptCapabilities, StopReason } from '@agentclientprotocol/sdk';
import { statSync } from 'node:fs';
import { unlessAborted } from '../../../base/waiting';
import { KediError, unsupported } from '../../errors';
import { ModelError, type ModelRequest, partsOf, type Reply, UnusableReply } from '../request';
import { Connection } from './connection';
import type { AgentCommand, TurnOptions } from './outside-agent';
import { Transcript } from './transcript';

export class Agents {
  private readonly connections = new Map<string, Connection>();
  private readonly closing: Promise<void>[] = [];

  /** `seconds` is the time that the turn may take, once the agent is ready. */
  async ask(
    command: AgentCommand,
    seconds: number | undefined,
    request: ModelRequest,
    { wire, signal: cancelled, host }: TurnOptions,
  ): Promise<Reply> {
    const { model } = request;
    const connection = this.connectionFor(command);
    const transcript = new Transcript(model, host);
    const stopper = new AbortController();
    const signal = AbortSignal.any([stopper.signal, ...(cancelled ? [cancelled] : [])]);
    let closeSession: (() => void) | undefined;
    let timer: NodeJS.Timeout | undefined;
    try {
      const capabilities = await unlessAborted(connection.capabilities, signal);
      const prompt = blocksOf(request, capabilities.promptCapabilities);
      const opening = connection.openSession((toolCall) => transcript.denied(toolCall));
      closeSession = () =>
        void opening.then(
          (session) => connection.closeSession(session, capabilities),
          () => undefined,
        );
      const session = await unlessAborted(opening, signal);
      if (seconds) timer = setTimeout(() => stopper.abort(), seconds * 1000);
      wire.body = JSON.stringify({ prompt });
      const turn = takeTurn(session, prompt, transcript);
      const stopReason = await unlessAborted(turn, signal).catch(async (error: unknown) => {
        if (signal.aborted) await connection.cancel(session, turn);
        throw error;
      });
      const reply = transcript.end(stopReason === 'end_turn');
      wire.answer = JSON.stringify({ stopReason, text: reply.text });
      if (stopReason === 'end_turn') return reply;
      throw new UnusableReply(`${model} stopped without completing its answer: ${stopReason}`, reply);
    } catch (error) {
      const reply = transcript.end(false);
      cancelled?.throwIfAborted();
      if (error instanceof KediError) throw error;
      const problem = signal.aborted ? `did not answer within its timeout of ${seconds} s` : undefined;
      throw new UnusableReply(`${model} ${problem ?? (await connection.explain(error))}`, reply);
    } finally {
      clearTimeout(timer);
      closeSession?.();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.closing, ...[...this.connections.values()].map((each) => each.close())]);
  }

  /** One that has ended is started again. */
  private connectionFor(command: AgentCommand): Connection {
    const key = JSON.stringify(command);
    const known = this.connections.get(key);
    if (known?.isOpen) return known;
    if (known) this.closing.push(known.close());
    if (!statSync(command.cwd, { throwIfNoEntry: false })?.isDirectory())
      throw new ModelError(`the agent's cwd, ${command.cwd}, is not a folder`);
    const connection = new Connection(command);
    this.connections.set(key, connection);
    return connection;
  }
}

async function takeTurn(session: ActiveSession, prompt: ContentBlock[], transcript: Transcript): Promise<StopReason> {
  // Its result and its failure come as the last update too, after all that the agent sent before.
  session.prompt(prompt).catch(() => undefined);
  for (;;) {
    const message = await session.nextUpdate();
    if (message.kind === 'stop') return message.stopReason;
    transcript.add(message.update);
  }
}

/** Not every agent takes a system prompt, so the instructions lead the prompt. */
function blocksOf({ model, system, messages }: ModelRequest, takes: PromptCapabilities = {}): ContentBlock[] {
  const blocks = partsOf(messages).map((part, at): ContentBlock => {
    if (part.type === 'text') return { type: 'text', text: part.text };
    const { data, mediaType: mimeType } = part as { data: string; mediaType: string };
    if (data.includes(':')) throw unsupported('media given by URL, with an outside agent');
    const type = (['image', 'audio'] as const).find((kind) => mimeType.startsWith(`${kind}/`));
    if (!takes[type ?? 'embeddedContext']) throw new ModelError(`${model} does not take ${mimeType}`);
    return type
      ? { type, data, mimeType }
      : { type: 'resource', resource: { uri: `attachment:${at}`, blob: data, mimeType } };
  });
  return system ? [{ type: 'text', text: `${system}\n\n` }, ...blocks] : blocks;
}
