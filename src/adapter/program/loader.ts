import { programOfPython } from '../../../grammar/docstrings';
import type { LoadResult, RecordedSource, SourceFile } from '../../../worker/protocol/messages';
import { InvalidProgram, programNotFound, sourceChanged } from '../../failures';
import type { LaunchPlan } from '../../launch/plan';
import type { LaunchFields } from '../../launch/schema';
import { procedureCall, requireSuites } from '../../launch/targets';
import { realPath } from '../../run/source-file';
import type { Sources } from '../../run/sources';
import type { ClientFormat } from '../client-format';
import type { Reruns, Reuse } from '../rerun/reruns';
import type { Reporter } from './reporter';

export interface LoadedProgram extends LaunchPlan {
  source: SourceFile;
}

/** Loads a launch's files into what a worker needs to run it, and reports what is wrong with them. */
export class Loader {
  constructor(
    readonly sources: Sources,
    private readonly format: ClientFormat,
    private readonly reporter: Reporter,
    private readonly reruns: Reruns,
    private readonly givenSecrets: string[],
  ) {}

  loadProgram(plan: LaunchPlan, fields: LaunchFields, reuse: Reuse | undefined): LoadedProgram {
    const source = this.loadMainFile(plan);
    requireSuites(plan.suites, source);
    const call = procedureCall(fields, source);
    // The worker masks values itself, so it needs the secrets that no launch names too.
    const secrets = [...plan.secrets, ...this.givenSecrets];
    return { ...plan, secrets, source, call, ...this.reruns.fieldsFor(plan, reuse) };
  }

  /** Freezes the program or one of its imports. */
  loadSource(path: string, content?: Buffer): LoadResult {
    const result = this.sources.load(path, content);
    if (result.kind === 'invalid') this.reporter.diagnostics(path, result.diagnostics);
    return result;
  }

  parseText(text: string, path: string): ReturnType<Sources['parseText']> {
    const parsed = this.sources.parseText(text, path);
    if (this.sources.isInMemory(parsed.path)) this.format.serve(parsed.path);
    return parsed;
  }

  /** The client asks us for the text of a trace's files. */
  adoptRecorded(recorded: RecordedSource[]): void {
    for (const { path } of recorded) this.format.serve(path);
    this.sources.adoptRecorded(recorded);
  }

  /** Lines on the screen must be the lines that run. Some editors hide a failed step, so the console says it too. */
  requireUnchangedSources(inView?: Set<string>): void {
    const path = this.sources.findChanged(inView);
    if (path === undefined) return;
    const failure = sourceChanged(path);
    this.reporter.say('console', failure.message);
    throw failure;
  }

  private loadMainFile({ program, cwd, main, opensTrace }: LaunchPlan): SourceFile {
    this.format.workIn(cwd);
    if (opensTrace) return { path: this.format.pathIn(program), text: '', program: programOfPython('') };
    if (main && 'module' in main)
      return { path: realPath(program), text: '', program: programOfPython(''), isPython: true };
    const result = this.loadSource(this.format.pathIn(program));
    if (result.kind === 'loaded') return result.source;
    if (result.kind === 'missing') throw programNotFound(program);
    this.reporter.say('stderr', result.report);
    throw new InvalidProgram(program, result.diagnostics);
  }
}
