/** Programs, and parts of programs, that tests of several areas debug. */
import { lines } from './source';

export const MODEL = '> model: openai:small';

export const TRIPLE = lines(
  '@triple(amount: int) -> int:',
  '  [total: int] = `amount * 3`',
  '  = `total`',
  '',
  '[start: int] = `14`',
  '[outcome: int] = `triple(start)`',
  '> show: Three times over makes <outcome>.',
);

export const SYMBOL = lines(
  '> model: openai:gpt-5.6-luna',
  '[element] = gold',
  '>> The chemical symbol for <element> is [symbol].',
  '> show: Its symbol is <symbol>.',
);

/** Runs until the test writes the file `go`, and says `waiting` once it is inside Python. */
export const WAIT_FOR_GO =
  '`import os, time; print("waiting"); [time.sleep(0.005) for _ in iter(lambda: os.path.exists("go"), True)]`';

export const WITH_MODULE = {
  'main.kedi': lines('[before] = 1', '> import: helper', '> show: <second>'),
  'helper.kedi': lines('[first] = one', '[second] = two', '> export: *'),
};
