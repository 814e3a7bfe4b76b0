import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TUTORIAL_PROGRAM, tutorialSteps } from '../../scripts/tutorial';
import { ModelServer, Project, Pty, ROOT } from '../support';

const patternOf = (prints: string[]) =>
  new RegExp(
    `^${prints.map((line) => (line === '...' ? '(.*\n)*' : `${line.replace(/[^\w\s]/g, '\\$&')}\n`)).join('')}$`,
  );

test.runIf(Pty.isAvailable)('the tutorial, typed as it is written, prints what it shows and needs no key', async () => {
  const model = await ModelServer.start();
  const project = new Project();
  cpSync(join(ROOT, 'examples'), project.path('examples'), { recursive: true });
  const steps = tutorialSteps();
  expect(steps.length).toBeGreaterThan(10);

  let terminal!: Pty;
  for (const step of steps) {
    if ('before' in step) {
      const source = readFileSync(project.path(TUTORIAL_PROGRAM), 'utf8');
      project.write({ [TUTORIAL_PROGRAM]: source.replace(step.before, step.after) });
      continue;
    }
    const [command, entry, ...args] = step.text.split(' ');
    if (step.prompt === '$') {
      expect([command, entry]).toEqual(['node', 'kedi-debugger']);
      terminal = new Pty(project, args, { OLLAMA_BASE_URL: model.env.OPENAI_BASE_URL });
    } else {
      terminal.type(`${step.text}\r`);
      await terminal.waitFor(`${step.text}\n`);
    }

    if (step.text === 'quit') {
      expect(await terminal.exitCode()).toBe(0);
    } else if (args[0] === 'run') {
      expect([await terminal.exitCode(), terminal.text]).toEqual([0, expect.stringMatching(patternOf(step.prints))]);
    } else {
      const [, printed] = await terminal.waitFor(/^([^]*?)\(kedi\) /);
      expect(printed, step.text).toMatch(patternOf(step.prints));
    }
  }
  expect(model.problems).toEqual([]);
});
