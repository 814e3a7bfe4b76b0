import { expect } from 'vitest';
import type { Session } from './session';

/** The message of a request that must fail. */
export async function refusal(session: Session, command: string, args?: unknown): Promise<string> {
  const response = await session.send(command, args);
  expect(response.success, `${command} ${JSON.stringify(args)}`).toBe(false);
  return response.message!;
}

/** The adapter's messages from the index `from` on: an event by its name, a response as `command()`. */
export function transcript(session: Session, from = 0): string[] {
  return session.log.slice(from).map((message) => ('event' in message ? message.event : `${message.command}()`));
}
