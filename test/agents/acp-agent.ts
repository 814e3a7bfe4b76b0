/** An agent on the protocol's SDK, which does what its prompt's last word says. It logs to the file in $LOG. */
import {
  agent,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type SessionUpdate,
} from '@agentclientprotocol/sdk';
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Readable, Writable } from 'node:stream';

const log = (line: string) => appendFileSync(process.env.LOG as string, `${line}\n`);
const cancellations = new Map<string, () => void>();
const never = () => new Promise<never>(() => undefined);
let sessions = 0;

log(`pid ${process.pid}`);
if (process.argv.includes('stubborn')) {
  process.on('SIGTERM', () => undefined);
  setInterval(() => undefined, 1000);
  log(`pid ${spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' }).pid}`);
}

agent({ name: 'test' })
  .onRequest(methods.agent.initialize, () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { sessionCapabilities: { close: {} }, promptCapabilities: { image: true } },
  }))
  .onRequest(methods.agent.session.new, ({ params }) => {
    log(`new ${basename(params.cwd)} ${params.mcpServers.length}`);
    return { sessionId: `s${++sessions}` };
  })
  .onRequest(methods.agent.session.close, ({ params }) => log(`close ${params.sessionId}`))
  .onNotification(methods.agent.session.cancel, ({ params }) => {
    log(`cancel ${params.sessionId}`);
    cancellations.get(params.sessionId)?.();
  })
  .onRequest(methods.agent.session.prompt, async ({ params: { sessionId, prompt }, client }) => {
    const update = (update: SessionUpdate) => client.notify(methods.client.session.update, { sessionId, update });
    const say = (text: string) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    const text = prompt.map((block) => (block.type === 'text' ? block.text : `(${block.type})`)).join('');
    switch (text.split(/\s/).at(-1)) {
      case 'work': {
        await update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Look first.' } });
        await update({ sessionUpdate: 'tool_call', toolCallId: 'a', title: 'Read', rawInput: { path: 'notes.txt' } });
        const content = { type: 'text', text: `milk, ${process.env.SHOP_TOKEN}` } as const;
        await update({
          sessionUpdate: 'tool_call_update',
          toolCallId: 'a',
          status: 'completed',
          content: [{ type: 'content', content }],
        });
        await update({ sessionUpdate: 'tool_call', toolCallId: 'b', title: 'Delete' });
        const { outcome } = await client.request(methods.client.session.requestPermission, {
          sessionId,
          toolCall: { toolCallId: 'b' },
          options: [{ optionId: 'yes', name: 'Allow', kind: 'allow_once' }],
        });
        const code = await client
          .request(methods.client.fs.readTextFile, { sessionId, path: 'notes.txt' })
          .catch((error: RequestError) => error.code);
        await update({ sessionUpdate: 'usage_update', used: 1, size: 2, cost: { amount: 0.25, currency: 'USD' } });
        for (const piece of [outcome.outcome, ' ', JSON.stringify(code)]) await say(piece);
        return { stopReason: 'end_turn' };
      }
      case 'configure': {
        const newText = '{"host": "db1", "password": "hunter2-file"}';
        const rawInput = { content: newText, api_key: 'hunter2-given' };
        const content = [{ type: 'diff' as const, path: 'db.json', newText }];
        await update({ sessionUpdate: 'tool_call', toolCallId: 'a', title: 'Write', rawInput, content });
        const failed = { toolCallId: 'b', status: 'failed', rawOutput: { password: 'hunter2-failed' } } as const;
        await update({ sessionUpdate: 'tool_call', title: `Use ${process.env.SHOP_TOKEN}`, ...failed });
        const half = (process.env.SHOP_TOKEN as string).length >> 1;
        for (const piece of [process.env.SHOP_TOKEN?.slice(0, half), process.env.SHOP_TOKEN?.slice(half)])
          await say(piece as string);
        return { stopReason: 'end_turn' };
      }
      case 'refuse':
        await say('Half an');
        return { stopReason: 'refusal' };
      case 'login':
        throw RequestError.authRequired();
      case 'crash':
        process.stderr.write(`out of luck with ${process.env.SHOP_TOKEN}\n`, () => process.exit(3));
        return never();
      case 'wait':
        await new Promise<void>((resolve) => cancellations.set(sessionId, resolve));
        return { stopReason: 'cancelled' };
      case 'hang':
        log('hanging');
        return never();
      default:
        await say(JSON.stringify([text, process.argv.slice(2), basename(process.cwd()), process.env.MODE]));
        return { stopReason: 'end_turn' };
    }
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));
