import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { debugToStop, refusal, Session, transcript, TRIPLE, WITH_MODULE } from '../support';

describe('a frozen source', () => {
  test('that is edited before the start fails configurationDone, and nothing runs', async () => {
    const session = new Session(TRIPLE);
    await session.initialize();
    await session.request('launch', { program: 'main.kedi', stopOnEntry: false });
    session.project.write(TRIPLE.replace('14', '15'));
    expect(await refusal(session, 'configurationDone')).toContain('restart');
    await session.request('terminate');
    expect([session.output(), session.events('thread')]).toEqual(['', []]);
  });

  test('holds a stopped lane while its content differs, whatever its timestamps and line ends', async () => {
    const { session, stop } = await debugToStop(WITH_MODULE, { breakpoints: [3] });
    const { project } = session;
    const helper = WITH_MODULE['helper.kedi'];
    for (const edit of [
      () => project.write({ 'helper.kedi': helper.replace('one', 'uno') }),
      () => rmSync(project.path('helper.kedi')),
    ]) {
      edit();
      const from = session.log.length;
      expect(await refusal(session, 'next', { threadId: 1 })).toContain('helper.kedi was changed or deleted');
      expect(transcript(session, from)).toEqual(['output', 'next()']);
    }
    expect(session.output('console')).toContain('restart');
    expect(await stop.watch('before')).toBe("'1'");
    const source = { path: project.path('helper.kedi') };
    expect(await session.request('source', { source, sourceReference: 0 })).toEqual({ content: helper });
    project.write({ 'helper.kedi': helper.replaceAll('\n', '\r\n') });
    expect(await stop.finish()).toMatchObject({ exitCode: 0, stdout: 'two\n' });
  });
});
