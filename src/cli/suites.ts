/** The front end of `test` and `eval`: a plain run, with progress on a terminal and a JUnit file. */
import { writeFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { scoreText, type SuiteResult } from '../../worker/protocol/suites';
import type { FrontEnd } from '../client/launch';
import { asTextLine } from '../client/plain-text';
import { junitOf } from './junit';
import { runProgram } from './run';
import { statusLine } from './status-line';

export function runSuites(junit: string | undefined): FrontEnd {
  return async (host, config) => {
    const results: SuiteResult[] = [];
    const progress = new Progress();
    host.client.on('kediSuiteResult', (result) => {
      progress.show(result);
      if (result.outcome !== 'started') results.push(result);
    });
    const file = String(config.program);
    const began = performance.now();
    const save = async (all: SuiteResult[]): Promise<void> => {
      if (junit === undefined) return;
      await mkdir(dirname(junit), { recursive: true });
      await writeFile(junit, junitOf(file, all, performance.now() - began));
    };
    // So a file that cannot be written costs no request, and a run that breaks off leaves no older report behind.
    const texts = { message: 'The run did not finish; its standard error says why.' };
    const unfinished: SuiteResult = { kind: 'case', name: 'run', line: 1, outcome: 'error', texts };
    await save([unfinished]);
    const exitCode = await runProgram({})(host, config).finally(() => statusLine.clear());
    const isExplained = results.some(({ kind, outcome }) => kind !== 'row' && outcome !== 'passed');
    await save(exitCode === 0 || (exitCode === 1 && isExplained) ? results : [...results, unfinished]);
    return exitCode;
  };
}

/** Of the metric that is being scored. */
class Progress {
  private tally = { rows: 0, done: 0, sum: 0, errors: 0 };

  show({ kind, name, outcome, rows = 0, score = 0 }: SuiteResult): void {
    if (kind === 'row') {
      this.tally.done++;
      this.tally.sum += score;
      this.tally.errors += Number(outcome === 'error');
    } else if (kind === 'metric' && outcome === 'started') this.tally = { rows, done: 0, sum: 0, errors: 0 };
    else return statusLine.clear();
    const { done, sum, errors } = this.tally;
    const parts = [
      `${done}/${this.tally.rows} rows`,
      done && `mean ${scoreText(sum / done)}`,
      errors && `${errors} failed`,
    ];
    statusLine.show(`${asTextLine(name)}: ${parts.filter(Boolean).join(', ')}`);
  }
}
