/** The actions that list what a session has, apart from values. */
import { resolve } from 'node:path';
import { linesBetween, loadedPaths, pathOf } from '../../client/places';
import { outputLines, processName, stateOf } from '../report';
import { fitting, indented, PAGE_CHARS, pageOf, restNote } from '../text';
import { brief, frameLine, numbered, sourceOf } from '../views';
import type { Session } from '../session';
import type { Call } from '../sessions';

const SOURCE_LINES = 40;

export async function threads({ session, input }: Call): Promise<string[]> {
  const { client, stopped } = session.target;
  const areAllStopped = [...stopped.values()].some((event) => event.allThreadsStopped);
  const lines = (await client.request('threads')).threads.map(({ id, name }) => {
    const reason = stopped.get(id)?.reason;
    return `${id} ${brief(session, name)}: ${reason ? `stopped (${reason})` : areAllStopped ? 'stopped' : 'running'}`;
  });
  const processes = processLines(session);
  const others = processes.length > 0 ? [`Those are of ${session.idOf(session.tree.focus)}. Processes:`] : [];
  return [...pageOf(lines, input, 'No threads.'), ...others, ...processes];
}

function processLines(session: Session): string[] {
  return session.members.map((member) => {
    const { parent, target, isStopped } = member;
    const state = target.hasEnded ? 'ended' : isStopped ? 'stopped' : 'running';
    return indented(`${processName(session, member)}${parent ? `, child of ${session.idOf(parent)}` : ''}: ${state}`);
  });
}

export async function stackTrace({ session, input }: Call): Promise<string[]> {
  const lines = (await session.framesOf(input.threadId)).map(
    (frame, depth) => `#${depth} ${frameLine(session, frame)}`,
  );
  return pageOf(lines, input, 'No frames.');
}

export async function source({ session, input }: Call): Promise<string[]> {
  const { base, config } = session.plan;
  const frame = input.path === undefined && session.target.stopped.size > 0 ? await session.frame(input) : undefined;
  const path = input.path ?? config.program;
  const file = frame?.source ?? (typeof path === 'string' ? { path: resolve(base, path) } : undefined);
  if (!file) throw new Error('The action source needs "path" while the program is not stopped.');
  const lines = await sourceOf(session, file);
  const { count = SOURCE_LINES, line = frame?.line ?? 1 } = input;
  const start = input.start ?? Math.max(0, Math.min(line, lines.length) - 1 - Math.floor(count / 2));
  const shown = fitting(numbered(linesBetween(lines, start + 1, start + count), frame?.line), PAGE_CHARS);
  const heading = `${session.shortPath(pathOf(file))}, ${lines.length} lines:`;
  return [heading, ...shown, ...restNote(lines.length, start + shown.length)];
}

export async function loadedSources({ session, input }: Call): Promise<string[]> {
  const lines = (await loadedPaths(session.target.client)).map((path) => session.shortPath(path));
  return pageOf(lines, input, 'No sources.');
}

export async function modules({ session, input }: Call): Promise<string[]> {
  const listed = await session.target.client.request('modules', {});
  const lines = listed.modules.map(({ name, path }) => (path ? `${name}: ${session.shortPath(path)}` : name));
  return pageOf(lines, input, 'No modules.');
}

export function output({ session, input: { start } }: Call): string[] {
  const buffer = session.output;
  if ((start ?? 0) >= buffer.end) return [buffer.end === 0 ? 'No output.' : `The output ends at ${buffer.end}.`];
  const excerpt = start === undefined ? buffer.tail(0, PAGE_CHARS) : buffer.head(start, PAGE_CHARS);
  if (excerpt.start <= session.outputSeen || start === undefined)
    session.outputSeen = Math.max(session.outputSeen, excerpt.end);
  return outputLines(session, 'Output', start ?? 0, excerpt);
}

export function sessions(call: Call): string[] {
  const lines = call.sessions.all.map((session) => {
    const { program, port, pid, name } = session.plan.config as Partial<Record<string, string>>;
    const place = pid ? `process ${pid}` : port && `port ${port}`;
    const what = session.isAttached && place ? `attached to ${place}` : session.shortPath(program ?? name ?? '?');
    const line = `${session.id} ${what} (${session.adapterId ?? 'no adapter yet'}): ${stateOf(session)}`;
    return session.masking.text([line, ...(session.isOver ? [] : processLines(session))].join('\n'));
  });
  return pageOf(lines, call.input, 'No sessions.');
}
