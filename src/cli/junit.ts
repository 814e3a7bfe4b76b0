/** Results as the XML that CI systems read. */
import { escapeUTF8 } from 'entities/escape';
import { detailsOf, scoreText, type SuiteResult } from '../../worker/protocol/suites';

/** XML 1.0 cannot hold these, even as references. */
const FORBIDDEN = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

const escaped = (text: string): string => escapeUTF8(text.replace(FORBIDDEN, '\ufffd'));

function element(tag: string, attributes: Record<string, string | number>, content = ''): string {
  const written = Object.entries(attributes).map(([name, value]) => ` ${name}="${escaped(String(value))}"`);
  return `<${tag}${written.join('')}${content ? `>${content}</${tag}>` : '/>'}\n`;
}

const seconds = (ms = 0): string => (ms / 1000).toFixed(3);

/** One `testsuite` for the file, with a `testcase` for each case, row and mean. */
export function junitOf(file: string, results: SuiteResult[], durationMs: number): string {
  const count = (wanted: string): number => results.filter(({ outcome }) => outcome === wanted).length;
  const totals = {
    tests: results.length,
    failures: count('failed'),
    errors: count('error'),
    time: seconds(durationMs),
  };
  const cases = results
    .toSorted((a, b) => a.line - b.line || (a.row ?? Number.MAX_VALUE) - (b.row ?? Number.MAX_VALUE))
    .map((result) => testCase(file, result));
  const suite = element('testsuite', { name: file, ...totals, skipped: 0 }, `\n${cases.join('')}`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n${suite}`)}`;
}

function testCase(file: string, result: SuiteResult): string {
  const { kind, name, line, row, outcome, score, texts, durationMs } = result;
  const scored = kind === 'case' ? [] : [`score:    ${scoreText(score)}`, ...detailsOf(result)];
  const details = escaped([...scored, texts.traceback ?? []].flat().join('\n'));
  const message = texts.message ?? `scored ${scoreText(score)}`;
  const content =
    outcome === 'passed'
      ? details && element('system-out', {}, details)
      : element(outcome === 'failed' ? 'failure' : 'error', { message }, details);
  const names = { classname: file, name: kind === 'row' ? `${name}[row ${row}]` : name };
  return element('testcase', { ...names, file, line, time: seconds(durationMs) }, content);
}
