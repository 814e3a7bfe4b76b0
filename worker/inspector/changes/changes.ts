/** Decides what a request to set a row means, and refuses whatever would have no effect or lose text. */
import { TRUNCATED, VALUE_MARKER } from '../../../base/secrets';
import type { Scope, Site } from '../../interpreter/state';
import type { ModelCall } from '../../models/call';
import type { ChangeRequest, ChangeResult, Stop } from '../../protocol/messages';
import type { Snapshot } from '../../protocol/snapshot';
import type { HistoryLog } from '../history/log';
import { changeCall, isModelBoundary } from './model-call';
import { setVariable } from './variables';

/** A lane's stop in the present. */
export interface ChangeTarget {
  site: Site;
  boundary: Stop['boundary'];
  snapshot: Snapshot;
  /** The Kedi scopes behind `snapshot.rows`, by index. */
  owners: Map<number, Scope>;
  call: ModelCall | undefined;
  history: HistoryLog;
}

export async function applyChange(stop: ChangeTarget, request: ChangeRequest): Promise<Omit<ChangeResult, 'snapshot'>> {
  const { site, boundary, call } = stop;
  const marker = [VALUE_MARKER, TRUNCATED].find((each) => request.text.includes(each));
  if (marker) {
    throw new Error(
      `The value holds ${marker}, which stands for text that is not shown, so that text would be lost. ` +
        'Type the whole value; for the word itself, write its < as \\x3c in a quoted string.',
    );
  }
  const shown = stop.snapshot.frames[request.frame]?.scopes[request.scope];
  const owner = shown && stop.owners.get(shown.rows);
  if (owner && !owner.activation.isPython) return setVariable(site, owner, request, stop.history);
  if (shown?.kind === 'changes') throw new Error('Changes only lists what changed; set the variable in Locals.');
  if (shown?.kind !== 'model') throw new Error("Python's own variables cannot be set, only those of Kedi.");
  if (!call || !isModelBoundary(boundary))
    throw new Error(
      'A call can be changed only while its lane is stopped at model_input, model_result or model_rejected.',
    );
  await changeCall(call, boundary, shown.name, request);
  return { call: call.record };
}
