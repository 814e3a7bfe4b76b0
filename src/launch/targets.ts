/** Checks that the program has the procedure or the suites that a launch asks to run. */
import { metricName, testCases } from '../../grammar/definitions';
import type { Procedure } from '../../grammar/tree';
import type { ProcedureCall, RunRequest, SourceFile } from '../../worker/protocol/messages';
import { badCall, noSuites, unknownCase } from '../failures';
import { type CallParts, splitCall } from './call-text';
import type { LaunchFields } from './schema';

/** Checks the launch's `call` against the program, and gives each argument its parameter's name. */
export function procedureCall(fields: LaunchFields, { program }: SourceFile): ProcedureCall | undefined {
  const written = fields.kediCommandLine?.call;
  const call = written === undefined ? fields.call && partsOf(fields.call) : splitCall(written);
  if (!call) return undefined;
  const refusal = (problem: string): Error => badCall(problem, written === undefined ? undefined : '--call');
  const procedures = program.statements.filter((each): each is Procedure => each.kind === 'procedure');
  const procedure = procedures.findLast(({ name }) => name === call.procedure);
  if (!procedure) {
    throw refusal(
      `names no top-level procedure of the program, which has ${procedures.map(({ name }) => name).join(', ') || 'none'}`,
    );
  }
  const names = procedure.parameters.map(({ name }) => name);
  const given = [...call.positional.map((value, at) => [names[at] ?? '', value] as const), ...call.named];
  const named = Object.fromEntries(given);
  const takes = `${procedure.name} takes ${names.join(', ') || 'none'}`;
  if (given.some(([name]) => !names.includes(name)) || Object.keys(named).length < given.length)
    throw refusal(`has an argument too many: ${takes}`);
  const missing = procedure.parameters.find((slot) => !slot.default && !Object.hasOwn(named, slot.name));
  if (missing) throw refusal(`lacks the argument '${missing.name}': ${takes}`);
  return { procedure: procedure.name, arguments: named, areLiterals: written !== undefined };
}

function partsOf({ procedure, arguments: given }: NonNullable<LaunchFields['call']>): CallParts {
  return Array.isArray(given)
    ? { procedure, positional: given, named: [] }
    : { procedure, positional: [], named: Object.entries(given) };
}

/** Refuses a launch that would run nothing, and so pass for a success. */
export function requireSuites(wanted: RunRequest['suites'], { path, program }: SourceFile): void {
  if (!wanted) return;
  if (!program.suites.some(({ kind }) => kind === wanted.kind)) throw noSuites(path, wanted.kind);
  if (wanted.only === undefined) return;
  const isTest = wanted.kind === 'test';
  const known = isTest
    ? testCases(program).map(({ name }) => name)
    : program.suites.filter((suite) => suite.kind === 'eval').map(metricName);
  if (!known.includes(wanted.only)) throw unknownCase(isTest ? 'test case' : 'metric', wanted.only, known);
}
