import type { SupervisorApi } from '../../../protocol/messages';
import type { PythonPlace } from '../../../python';
import type { Lane } from '../../state';
import type { CallContext } from '../calls/perform';
import type { DirectiveContext } from '../directives/values';
import type { Loader } from '../modules/loading';
import type { TaskRegistry } from '../subagents/task-registry';

/** What Kedi's Python API needs of the run. */
export interface HostContext {
  readonly loader: Loader;
  readonly calls: CallContext;
  readonly directives: DirectiveContext;
  readonly registry: TaskRegistry;
  readonly host: Pick<SupervisorApi, 'parseText' | 'parseDefinition'> & {
    writeError: (text: string) => void;
    secretsMasked: () => Promise<void>;
  };
}

/** Who asks. Only a request that can stop brings Python's frames. */
export interface Caller {
  lane: Lane;
  places: PythonPlace[];
}
