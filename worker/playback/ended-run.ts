/** Answers `why` and `history` after a live run, from what the supervisor has kept of it. */
import { Secrets } from '../../base/secrets';
import { siteAt } from '../inspector/history/past';
import { provenanceIn } from '../inspector/provenance/queries';
import { Lane, type LaneHost, Modules } from '../interpreter/state';
import { History } from '../protocol/history/history';
import { MAIN_LANE } from '../protocol/messages';
import type { Provenance, ProvenanceQuery } from '../protocol/provenance';
import { type KeptHistory, receivedBlock, type SentBlock } from '../protocol/trace/messages';
import { NO_PYTHON } from './no-python';
import { addModule } from './opened-trace';

export function provenanceKept(kept: KeptHistory, secrets: string[], query: ProvenanceQuery): Provenance {
  const { blocks, moment } = kept;
  const last = blocks.at(-1);
  if (!last || moment === undefined) throw new Error('This needs the history, and "history" is false in the launch.');
  const history = new History({
    starts: blocks.map(({ first }) => first),
    end: last.first + last.count,
    read: (index) => receivedBlock(blocks[index] as SentBlock),
  });
  const modules = new Modules((text) => text);
  for (const source of kept.sources) addModule(modules, source);
  const lane = new Lane({ bridge: NO_PYTHON } as LaneHost, MAIN_LANE, '');
  const site = siteAt(history, moment, lane, modules);
  const calls = new Map(kept.calls.map((call) => [call.id, call]));
  return provenanceIn({ history, calls, secrets: new Secrets(secrets), site, moment }, query);
}
