/** Adapters that the user describes. The file is the user's own, so that opening a project never runs its commands. */
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { isRecord } from '../../../base/json';
import { kediHome, resolvePath } from '../../launch/paths';
import { readSettingsFile } from '../../settings-file';
import { refuseOtherFields } from '../field-names';
import { BUILT_IN_ROWS, builtInRowsNamed } from './built-in-rows';
import { anyObject, checked } from './fields';
import { namesOf, type Row } from './row';
import { ADDRESS_MACRO, PORT_MACRO } from './transports';

const word = z.string().check(z.minLength(1));

const holds = (command: string[], macro: string): boolean => command.some((part) => part.includes(macro));

const rowSchema = z
  .strictObject({
    id: word,
    command: z.tuple([word], z.string(), 'must be a list of the program and its arguments'),
    extensions: z.optional(z.array(z.string().check(z.regex(/^\.[^./\\]+$/, 'must look like ".go"')))),
    transport: z._default(z.enum(['stdio', 'tcp_dial_in', 'tcp_listen']), 'stdio'),
    launch: z._default(anyObject, {}),
    attach: z._default(anyObject, {}),
  })
  .check(
    z.refine(({ transport, command }) => (transport === 'tcp_dial_in') === holds(command, ADDRESS_MACRO), {
      path: ['command'],
      error: `must hold ${ADDRESS_MACRO} with the transport "tcp_dial_in", and only then`,
    }),
    z.refine(({ transport, command }) => (transport === 'tcp_listen') === holds(command, PORT_MACRO), {
      path: ['command'],
      error: `must hold ${PORT_MACRO} with the transport "tcp_listen", and only then`,
    }),
  );

/** It says where a built-in adapter is. */
const pathRowSchema = z.strictObject({ id: word, path: word });

/** One entry of the file, or one built-in row. An entry that is not valid fails only when its `rows` are asked for. */
export interface Entry extends Pick<Row, 'isNative'> {
  names: unknown[];
  extensions: unknown[];
  rows(): Row[];
}

export const userRowsPath = (): string => join(kediHome(process.env), 'debug-adapters.json');

/** The user's entries, then the built-in rows that none of them replaces. */
export async function readEntries(): Promise<Entry[]> {
  const path = userRowsPath();
  const written = (await readSettingsFile(path)) ?? [];
  if (!Array.isArray(written)) throw new Error(`${path} must hold a list of rows, as [{"id": ...}].`);
  const builtIn = new Set(BUILT_IN_ROWS);
  const own = written.map((row: unknown, index): Entry => {
    const { id, extensions } = isRecord(row) ? row : {};
    const replaced = builtInRowsNamed(id);
    for (const each of replaced) builtIn.delete(each);
    return {
      names: [id, ...replaced.flatMap(namesOf)],
      extensions: [extensions ?? replaced[0]?.extensions].flat(),
      isNative: replaced[0]?.isNative,
      rows: () => rowsOf(row, replaced, `Row ${index + 1} of ${path}`, dirname(path)),
    };
  });
  return [
    ...own,
    ...[...builtIn].map((row) => ({
      ...row,
      names: namesOf(row),
      extensions: row.extensions ?? [],
      rows: () => [row],
    })),
  ];
}

/** A relative path starts at `folder`, so that it cannot come to mean a file of the project. */
function rowsOf(written: unknown, replaced: Row[], subject: string, folder: string): Row[] {
  if (isRecord(written) && 'path' in written && !('command' in written) && replaced.length > 0) {
    refuseOtherFields(subject, Object.keys(written), Object.keys(pathRowSchema.shape));
    const given = resolvePath(checked(pathRowSchema, written, subject).path, folder);
    return replaced.map((row) => ({ ...row, whereabouts: row.whereabouts && { ...row.whereabouts, given } }));
  }
  if (isRecord(written)) refuseOtherFields(subject, Object.keys(written), Object.keys(rowSchema.shape));
  const row = checked(rowSchema, written, subject);
  const [program, ...args] = row.command;
  return [{ ...row, command: [basename(program) === program ? program : resolvePath(program, folder), ...args] }];
}
