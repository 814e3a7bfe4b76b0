import { extname, resolve } from 'node:path';
import { saveTraceTo } from '../../client/saved-trace';
import type { Command } from './command';

export const saveCommand: Command = {
  name: 'save',
  parameters: 'FILE',
  summary: 'Write the run so far to a trace, to debug later or to share',
  details: ['A name with no extension gets .keditrace. Open it with: kedi-debugger debug FILE'],
  run: (session, argument) => {
    if (!argument) throw new Error('Give a file, as in "save run.keditrace". For a variable of this name: print save');
    const name = argument.replace(/^(["'])(.+)\1$/, '$2');
    const file = extname(name) ? name : `${name}.keditrace`;
    // A run that we attached to has a working directory of its own.
    return saveTraceTo(session.target.client, file.startsWith('~') ? file : resolve(file));
  },
};
