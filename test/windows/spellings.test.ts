import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { commandLine, lines, Project, Session } from '../support';

const FILES = {
  'main.kedi': lines('[a] = one', '[b] = two', '= `__import__("helper").three()`'),
  'helper.py': lines('def three():', '    return 3'),
};
/** `c:/a/b` for `C:\a\b`. */
const respelled = (path: string): string => path.replace(/^./, (drive) => drive.toLowerCase()).replaceAll('\\', '/');

test("an editor's spelling of a Kedi or Python file hits, and comes back with its drive letter", async () => {
  const session = new Session(FILES);
  const { project } = session;
  await session.launch({ stopOnEntry: true, cwd: project.dir });
  const entry = await session.stopped();
  await session.setBreakpoints([1, 3]);
  for (const file of Object.keys(FILES)) {
    const source = { path: respelled(project.path(file)) };
    await session.request('setBreakpoints', { source, breakpoints: [{ line: 2 }] });
  }
  await entry.resume();
  for (const file of Object.keys(FILES)) {
    const stop = await session.stopped();
    const path = respelled(project.path(file)).replaceAll('/', '\\');
    expect(stop.frames[0]).toMatchObject({ line: 2, source: { path } });
    await stop.resume();
  }
  expect((await session.finished()).stdout).toBe('3\n');
});

test('the terminal and the MCP tool keep the breakpoints of both spellings', async () => {
  const project = new Project(FILES);
  const [usual, other] = [project.path(), respelled(project.path())];
  const input = lines(`break ${usual}:2`, `break ${other}:3`, 'continue', 'continue', 'continue');
  const { stdout } = await commandLine(project, ['debug', 'main.kedi'], { input });
  expect(stdout).toMatch(/main.kedi:2 \(breakpoint 1\)[^]*main.kedi:3 \(breakpoint 2\)/);

  const { debug } = await connectAgent(project);
  const breakpoints = [
    { path: usual, line: 2 },
    { path: other, line: 3 },
  ];
  expect(await debug('launch', { program: 'main.kedi', breakpoints, timeoutMs: 100_000 })).toContain('main.kedi:2');
  expect(await debug('continue', { timeoutMs: 100_000 })).toContain('main.kedi:3');
});
