/** A `kedi-debugger` command that logs the traffic between an editor and the built adapter. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { FrameReader } from '../../../src/adapter/framing';
import { ENTRY } from '../../support';
import { schemaViolation } from '../../support/dap-schema';

export const PATIENCE = { timeout: 90_000, interval: 50 };
/** How long a key has to show an effect before it counts as lost. */
export const KEY_WAIT = { timeout: 10_000, interval: 100 };

export class Relay {
  readonly command: string;
  private stopsSeen = 0;

  /** Writes the command, and later its logs, into `folder`. It serves one session. */
  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
    this.command = join(folder, 'kedi-debugger');
    // `exec` leaves the adapter itself as the process that the editor started, and later kills.
    const script = `#!/bin/bash
echo $$ >'${folder}/pid'
exec '${process.execPath}' '${ENTRY}' "$@" < <(exec tee -a '${folder}/sent') > >(exec tee -a '${folder}/received')
`;
    writeFileSync(this.command, script, { mode: 0o755 });
    onTestFinished(({ task }) => {
      if (task.result?.state !== 'fail') return;
      const messages = [...this.read('sent'), ...this.read('received')];
      console.error(messages.map((message) => JSON.stringify(message).slice(0, 300)).join('\n'));
    });
  }

  /** The editor's requests of this kind, oldest first. */
  requests(command: string) {
    return this.read('sent').filter((message) => message.command === command);
  }

  /** The bodies of the adapter's responses or events of this name, oldest first. */
  bodies(name: string) {
    return this.read('received').flatMap((each) => ((each.command ?? each.event) === name ? [each.body] : []));
  }

  /** Presses keys until the editor sends this request, since a busy editor can drop them. Gives its arguments. */
  async provoke(command: string, press: () => unknown) {
    const before = this.requests(command).length;
    await vi.waitFor(async () => {
      if (this.requests(command).length === before) await press();
      await vi.waitUntil(() => this.requests(command).length > before, KEY_WAIT);
    }, PATIENCE);
    return this.requests(command)[before].arguments;
  }

  /** Waits for the next stop and for the editor to fetch its stack. Gives its cause and line. */
  async stop(): Promise<string> {
    const place = await vi.waitUntil(() => {
      const received = this.read('received');
      const stopped = received.filter(({ event }) => event === 'stopped')[this.stopsSeen];
      const asked = this.requests('stackTrace').filter((each) => each.arguments.threadId === stopped?.body.threadId);
      const stack = received
        .slice(received.indexOf(stopped))
        .find((each) => each.success && asked.some(({ seq }) => seq === each.request_seq));
      if (!stack) return undefined;
      return `${stopped.body.description} at ${stack.body.stackFrames[0].line}`;
    }, PATIENCE);
    this.stopsSeen++;
    return place;
  }

  /** The adapter and all that it has started. */
  processes(): number[] {
    const family = (pid: number): number[] => [
      pid,
      ...readdirSync('/proc')
        .filter((name) => /^\d+$/.test(name) && parentOf(name) === pid)
        .flatMap((name) => family(Number(name))),
    ];
    return family(Number(readFileSync(join(this.folder, 'pid'), 'utf8')));
  }

  /** Every message kept to the protocol and to the secret, and no request was refused. */
  expectCleanTraffic(secret: string): void {
    const received = this.read('received');
    // The protocol counts from 1, but Helix's first request is 0 and its answer must say so.
    const checked = received.filter((message) => message.request_seq !== 0);
    expect(checked.flatMap((message) => schemaViolation(message) ?? [])).toEqual([]);
    // A busy editor may still ask about a stop that it has left.
    const mayBeLate = ['stackTrace', 'scopes', 'variables'];
    expect(received.filter(({ success, command }) => success === false && !mayBeLate.includes(command))).toEqual([]);
    expect(JSON.stringify(received)).not.toContain(secret);
  }

  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- whatever an editor sent
  private read(direction: 'sent' | 'received'): any[] {
    const path = join(this.folder, direction);
    return existsSync(path) ? [...new FrameReader().read(readFileSync(path))] : [];
  }
}

function parentOf(pid: string): number | undefined {
  try {
    return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]);
  } catch {
    return undefined;
  }
}
