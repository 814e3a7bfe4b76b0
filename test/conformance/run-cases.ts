import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ModelServer, type Outcome, Project, Session, type Turn } from '../support';

const SUITES = ['core', 'models'];
/** After this many steps a case runs on to its end, since some loop 10,000 times. */
const MAX_STEPS = 300;

interface Case {
  rule: string;
  args?: string[];
  env?: Record<string, string>;
  stdout?: string;
  error?: { line?: number };
  model?: Turn[];
}

async function stepToTheEnd(session: Session): Promise<Outcome> {
  for (let steps = 0, stop; (stop = await session.stoppedOrEnded()); steps++) {
    await stop.resume(steps < MAX_STEPS ? 'stepIn' : 'continue');
  }
  return session.outcome;
}

/** Declares a test for each case. */
export function runCases({ stepping = false, env = {} } = {}): void {
  describe.each(SUITES)('%s', (suite) => {
    const folder = join(import.meta.dirname, 'cases', suite);
    const entries = readdirSync(folder);
    const names = entries.filter((entry) => entry.endsWith('.json')).map((entry) => entry.slice(0, -'.json'.length));
    const modules = entries.filter((entry) => !names.includes(entry.replace(/\.(json|kedi)$/, '')));

    for (const name of names) {
      const expected: Case = JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));

      test(`${name}: ${expected.rule}`, async () => {
        const project = new Project();
        const program = `${name}.kedi`;
        for (const entry of [program, ...modules])
          cpSync(join(folder, entry), project.path(entry), { recursive: true });
        const model = await ModelServer.start(...(expected.model ?? []));
        const session = new Session(project);

        const refusal = await session.launchOrRefusal({
          program,
          args: expected.args,
          env: { ...model.env, ...expected.env, ...env },
          ...(stepping ? { stopOnEntry: true } : { noDebug: true }),
        });
        const { exitCode, stdout, stderr } = refusal ?? (await (stepping ? stepToTheEnd(session) : session.finished()));

        expect(exitCode, stderr).toBe(expected.error ? 1 : 0);
        expect(stdout).toBe(expected.stdout ?? '');
        if (expected.error?.line) expect(stderr).toMatch(new RegExp(`\\.kedi:${expected.error.line}\\b`));
        expect(model.problems).toEqual([]);
      });
    }
  });
}
