import { Sandbox, type SandboxOptions } from '../../../python/sandbox';
import type { Lanes } from '../../core/lanes/lanes';
import type { Lane } from '../../state';

/** A sandbox for a lane's model call, which gives up with the lane. It starts on first use, and its maker closes it. */
export function sandboxOn({ interrupts }: Lanes, lane: Lane, options: SandboxOptions): Sandbox {
  return new Sandbox(
    {
      python: () => lane.bridge.pythonForSandbox(),
      // It counts as Python at work, so that stored answers arrive in the same order on every run.
      wait: (work) => interrupts.request(lane, lane.signal, (signal) => lane.bridge.activity.during(work(signal))),
    },
    options,
  );
}
