/** Decides what a request to change a stop means, and refuses whatever would have no effect or lose text. */
import { masked } from '../../../base/masked';
import { TRUNCATED, VALUE_MARKER } from '../../../base/secrets';
import type { Sensitivity } from '../../../base/sensitivity';
import { type Scope, type Site, stackOf } from '../../interpreter/state';
import type { ModelCall } from '../../models/call';
import type { Assigned, ChangeRequest, ChangeResult, SetRequest, Stop } from '../../protocol/messages';
import type { RowMaker } from '../../protocol/rows';
import { cutRow, type Row, type Snapshot } from '../../protocol/snapshot';
import { drop, type PyObject, type Value } from '../../python';
import { readPythonVariables } from '../python-frames';
import { Describer, Renamed } from '../snapshots/describing';
import { runLine } from './lines';
import { changeCall, isModelBoundary } from './model-call';
import { readProperty } from './properties';
import { isOfModelScope, setPart, type Surroundings, typedValue } from './values';
import { type Assignment, ownerOf, passiveContract, preludeAssignment, prepareAssignment } from './variables';

/** A lane's stop in the present. */
export interface ChangeTarget extends Surroundings {
  site: Site;
  boundary: Stop['boundary'];
  snapshot: Snapshot;
  /** The scopes behind `snapshot.rows`, by index. */
  owners: Map<number, Scope>;
  call: ModelCall | undefined;
  maker: RowMaker<PyObject>;
  /** Aborts when the user cancels the change. */
  signal: AbortSignal;
}

type Outcome = Omit<ChangeResult, 'snapshot'>;

const NAME = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

export async function applyChange(stop: ChangeTarget, request: ChangeRequest): Promise<Outcome> {
  const { site, snapshot, owners, signal } = stop;
  const [locals] = snapshot.frames[request.frame]?.scopes ?? [];
  const scope = locals && owners.get(locals.rows);
  if (!scope) throw new Error('This frame has no variables.');
  const frame: Site = { lane: site.lane, scope, at: stackOf(site)[request.frame]?.at ?? site.at };
  try {
    return await site.lane.runAside(signal, async (): Promise<Outcome> => {
      if ('property' in request) return { assigned: [], result: await readProperty(frame, stop.maker, request) };
      return 'line' in request ? execute(stop, frame, request.line) : set(stop, frame, request);
    });
  } finally {
    await readPythonVariables(site);
  }
}

/** A line that fails may have had effects, so its error is an outcome like any other. */
async function execute(stop: ChangeTarget, frame: Site, line: string): Promise<Outcome> {
  const assigned: Assigned[] = [];
  try {
    refuseMarkers(line);
    const { assignments, result, sensitivity, held } = await runLine(frame, line, stop.secrets);
    for (const each of assignments) assigned.push(await assign(stop, each, sensitivity));
    const row = result === undefined ? undefined : await rowOf(stop, '', result, sensitivity);
    held.forEach(drop);
    return { assigned, result: row };
  } catch (error) {
    return { assigned, failure: (error as Error).message };
  }
}

async function set(stop: ChangeTarget, frame: Site, request: SetRequest & { frame: number }): Promise<Outcome> {
  const { text } = request;
  const target = request.target.trim();
  refuseMarkers(text);
  if (request.scope === undefined && !NAME.test(target)) {
    const { value, sensitivity } = await setPart(frame, target, text, stop);
    const row = await rowOf(stop, '', value, sensitivity);
    drop(value);
    return { assigned: [{ target, row }] };
  }

  const shown = stop.snapshot.frames[request.frame]?.scopes[request.scope ?? -1];
  const scope = (shown && stop.owners.get(shown.rows)) ?? frame.scope;
  const owner = ownerOf(scope, target);
  const isOfPrelude = scope.activation.module.preludeNames.has(target);
  if (shown?.kind === 'changes') throw new Error('Changes only lists what changed; set the variable in Locals.');
  if (shown ? shown.kind === 'model' : !owner && !isOfPrelude && isOfModelScope(target, stop))
    return setForCall(stop, shown?.name ?? stop.boundary, target, text);
  if (isOfPrelude && (shown ? shown.kind === 'python' : !owner))
    return {
      assigned: [await assign(stop, preludeAssignment(frame, target, await typedValue(frame, target, text, stop)))],
    };
  if (!owner || (shown && (shown.kind === 'python' || owner.activation !== scope.activation)))
    throw new Error(`'${target}' is not a variable of this ${shown ? 'scope' : 'frame'}.`);

  const home = { ...frame, scope };
  await passiveContract(home, target);
  const assignment = await prepareAssignment(home, target, await typedValue(frame, target, text, stop));
  return { assigned: [await assign(stop, assignment)] };
}

async function setForCall(
  { call, boundary }: ChangeTarget,
  scope: string,
  name: string,
  text: string,
): Promise<Outcome> {
  if (!call || !isModelBoundary(boundary))
    throw new Error(
      'A call can be changed only while its lane is stopped at model_input, model_result or model_rejected.',
    );
  await changeCall(call, boundary, scope, name, text);
  return { assigned: [], call: call.record };
}

export function refuseMarkers(text: string): void {
  const marker = [VALUE_MARKER, TRUNCATED].find((each) => text.includes(each));
  if (!marker) return;
  throw new Error(
    `The value holds ${marker}, which stands for text that is not shown, so that text would be lost. ` +
      'Type the whole value; for the word itself, write its < as \\x3c in a quoted string.',
  );
}

async function assign(
  stop: ChangeTarget,
  assignment: Assignment,
  sensitivity: Sensitivity = 'none',
): Promise<Assigned> {
  const { name, value, overriddenCall, isNew } = assignment;
  await assignment.store();
  return { target: name, row: await rowOf(stop, name, value, sensitivity), overriddenCall, isNew };
}

async function rowOf(
  { site, maker }: ChangeTarget,
  name: string,
  value: Value,
  sensitivity: Sensitivity,
): Promise<Row> {
  const describer = new Describer(site.lane.bridge, maker.secrets.cutMargin);
  const described = describer.describe({ [name]: new Renamed(value, sensitivity) });
  await describer.complete();
  maker.resetBudget();
  return maker.rowsOf(described)[0] ?? cutRow(masked`${VALUE_MARKER}`);
}
