/** The call of `doctor --call`: a small program, launched like any other. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CallDetails } from '../../worker/protocol/call-feed';
import { initialize, launch } from '../client/launch';
import { callWithId } from '../client/model-calls';
import type { LaunchArguments } from '../client/protocol';
import { withLocalAdapter } from './local-adapter';

/** It takes two requests, and a third for a repair. A reasoning model needs room to think. */
const PROGRAM = `> settings:
  max_tokens: 2048
  request_retries: 0
  timeout: 120
> budget:
  request_limit: 3

@lucky_number() -> int:
  ###
  Gives the lucky number.
  ###
  = \`47\`

> use: lucky_number
> approval: allow
[number: int] << Call lucky_number once, then give its result.
`;

export interface Trial {
  /** Undefined if the program did not get that far. */
  call?: CallDetails;
  stderr: string;
}

export async function tryCall(config: Pick<LaunchArguments, 'model' | 'cwd' | 'python'>): Promise<Trial> {
  const folder = mkdtempSync(join(tmpdir(), 'kedi-doctor-'));
  // A signal ends the process from within the session.
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const program = join(folder, 'doctor.kedi');
  writeFileSync(program, PROGRAM);
  const trial: Trial = { stderr: '' };
  await withLocalAdapter({ ...config, program, stopOnEntry: false }, async ({ client }, launched) => {
    client.on('output', ({ category, output }) => {
      if (category === 'stderr') trial.stderr += output;
    });
    const exits = client.collect('exited');
    await initialize(client);
    await launch(client, launched, () => client.request('setExceptionBreakpoints', { filters: [] }));
    await exits.take();
    trial.call = await callWithId(client, 1);
    return 0;
  });
  return trial;
}
