import type { DapClient } from '../../client/client';
import type { LaunchArguments } from '../../client/protocol';

const PATIENCE_MS = 2000;

/** Lets an adapter tidy up, as by deleting what it built. An attached program goes on. It never rejects or waits long. */
export function disconnect(client: DapClient, config: LaunchArguments): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(done, PATIENCE_MS);
    client.send('disconnect', { terminateDebuggee: config.request !== 'attach' }).then(done, done);
  });
}
