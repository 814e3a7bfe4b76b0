import type { FromView, Question } from '../messages';

export const { postMessage: post } = acquireVsCodeApi<FromView>();

const waiting = new Map<number, (body: unknown, problem: string | undefined) => void>();
let tickets = 0;

/** Rejects with a message for the user. */
export function ask<Body>(question: Question): Promise<Body> {
  const ticket = ++tickets;
  post({ ...question, ticket });
  return new Promise((resolve, reject) => {
    waiting.set(ticket, (body, problem) =>
      problem === undefined ? resolve(body as Body) : reject(new Error(problem)),
    );
  });
}

export function settle(ticket: number, body: unknown, problem: string | undefined): void {
  waiting.get(ticket)?.(body, problem);
  waiting.delete(ticket);
}
