/** From a launch's fields to what a worker needs to run it. */
import type { Diagnostic } from '../../../grammar/tree';
import type { KeptAnswer } from '../../../worker/protocol/calls';
import type { LoadResult, SourceFile } from '../../../worker/protocol/messages';
import { invalidProgram, noAnswersKept, programNotFound } from '../../failures';
import { procedureCall } from '../../launch/call';
import type { LaunchPlan } from '../../launch/plan';
import type { LaunchFields } from '../../launch/schema';
import { requireSuites } from '../../launch/suites';
import type { Session } from '../session';

export interface LoadedProgram extends LaunchPlan {
  source: SourceFile;
}

export function loadProgram(
  session: Session,
  plan: LaunchPlan,
  fields: LaunchFields,
  reusesAnswers: boolean,
): LoadedProgram {
  const source = loadMainFile(session, plan);
  requireSuites(plan.suites, source);
  const call = procedureCall(fields.call, source);
  // The worker masks values itself, so it needs the secrets that no launch names too.
  const secrets = [...plan.secrets, ...session.givenSecrets];
  return { ...plan, secrets, source, call, reusedAnswers: reusesAnswers ? answersToReuse(session, plan) : undefined };
}

/** Freezes the program or one of its imports. */
export function loadSource(session: Session, path: string): LoadResult {
  const result = session.sources.load(path);
  if (result.kind === 'invalid' && session.dialect.wantsDiagnostics) sendDiagnostics(session, path, result.diagnostics);
  return result;
}

function loadMainFile(session: Session, { program, cwd }: LaunchPlan): SourceFile {
  session.dialect.workIn(cwd);
  const result = loadSource(session, session.dialect.pathIn(program));
  if (result.kind === 'loaded') return result.source;
  if (result.kind === 'missing') throw programNotFound(program);
  session.announcer.say('stderr', result.report);
  throw invalidProgram(program, result.diagnostics);
}

function answersToReuse({ calls, announcer }: Session, { recording, debug }: LaunchPlan): KeptAnswer[] | undefined {
  if (recording) return undefined;
  if (!debug) throw noAnswersKept();
  announcer.say('console', calls.answers.describe());
  return calls.answers.all;
}

function sendDiagnostics({ clients, dialect, secrets }: Session, path: string, diagnostics: Diagnostic[]): void {
  clients.event('kediDiagnostics', {
    source: dialect.sourceOut(path),
    diagnostics: diagnostics.map(({ line, column, message, hint }) => ({
      line: dialect.lineOut(line),
      column: dialect.columnOut(column),
      message: secrets.mask(message),
      hint: secrets.mask(hint),
    })),
  });
}
