/** What a test runner's row holds. */
import type { LaunchArguments } from '../../client/protocol';
import type { CommandResult } from '../../python/guarded-command';
import type { RequestedBreakpoints } from '../adapter';
import type { LaunchEnvironment } from '../adapters/foreign';

export interface Search extends Pick<LaunchEnvironment, 'cwd' | 'programEnv' | 'secrets'> {
  name: string;
  /** Those of the runner's files that may hold the test. Never empty. */
  files: string[];
  given: LaunchArguments;
  signal: AbortSignal;
  /** Runs a command in the program's environment, and gives all its output. */
  run(argv: string[], cwd?: string): Promise<CommandResult>;
}

export interface FoundTest {
  /** A spelling that means this test alone. */
  name: string;
  /** The runner, as users call it. */
  runner: string;
  file: string | undefined;
  /** Fields over the launch's own. Its `args` follow these. */
  launch: LaunchArguments & { args: string[] };
  /** What stops on its first line. */
  entry: RequestedBreakpoints;
}

export interface Runner {
  /** How it spells a name. */
  example: string;
  /** The programs that it takes. */
  extensions: RegExp;
  /** The paths, with forward slashes, that are searched where no file is named. */
  testFiles: RegExp;
  /** Undefined if it would not spell a name so. `word` is in the text of the test's file. */
  read: (name: string) => { file?: string; word?: string } | undefined;
  find(search: Search): Promise<FoundTest[]>;
}

export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

const QUOTED_CHARS = 3000;

export function commandFailure(problem: string, output: string, { secrets }: Search): Error {
  return new Error(`${problem}:\n${secrets.mask(output).trim().slice(-QUOTED_CHARS)}`);
}
