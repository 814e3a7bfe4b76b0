/** A recording on disk. Nothing is written to a file until all of it has been read and understood. */
import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { parseJson } from '../../../base/json';
import { limits } from '../../../base/limits';
import { KediError } from '../../errors';
import {
  type Entry,
  ENTRY_STARTS,
  entrySchema,
  HEADER,
  headerLine,
  headerSchema,
  type ToolEntry,
  toolSchemaFor,
} from './format';
import { recordingError } from './store';

const OWNER_ONLY = 0o600;
const NEWLINE = 0x0a;
const SIZE_LIMIT = `${limits.recordingBytes / 2 ** 20} MiB`;

export interface NumberedEntry extends Entry {
  /** Each answer is appended as it arrives. */
  order: number;
  line: number;
}

export interface Contents {
  entries: NumberedEntry[];
  toolEntries: ToolEntry[];
  hasHeader: boolean;
  /** Where a last line starts that a kill cut short. */
  tornAt?: number;
  endsInNewline: boolean;
}

/** Undefined if there is no such file. */
export async function readRecording(path: string): Promise<Contents | undefined> {
  try {
    const stats = await fs.promises.stat(path);
    if (!stats.isFile()) throw recordingError(`The recording ${path} is not a regular file.`);
    if (stats.size > limits.recordingBytes) throw recordingError(`The recording ${path} is larger than ${SIZE_LIMIT}.`);
    return parse(await fs.promises.readFile(path), path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw explained(error, `Cannot read the recording ${path}`);
  }
}

function parse(bytes: Buffer, path: string): Contents {
  const contents: Contents = {
    entries: [],
    toolEntries: [],
    hasHeader: false,
    endsInNewline: (bytes.at(-1) ?? NEWLINE) === NEWLINE,
  };
  const refuse = (problem: string): KediError => recordingError(`${path} ${problem} The file was left as it is.`);

  for (let start = 0, end, line = 1; start < bytes.length; start = end + 1, line++) {
    end = bytes.indexOf(NEWLINE, start);
    if (end < 0) end = bytes.length;
    // `trim` also takes a byte order mark and a carriage return.
    const text = bytes.toString('utf8', start, end).trim();
    if (text === '') continue;
    const value = isUtf8(bytes.subarray(start, end)) ? parseJson(text) : undefined;

    if (!contents.hasHeader) {
      const version = headerSchema.safeParse(value).data?.version;
      if (!version) throw refuse(`is not a recording: it does not start with ${JSON.stringify(HEADER)} in UTF-8.`);
      if (version > HEADER.version) {
        throw refuse(
          `is a recording of version ${version}, and this release reads up to version ${HEADER.version}. Update kedi-debugger.`,
        );
      }
      contents.hasHeader = true;
    } else if (value !== undefined) {
      const toolSchema = toolSchemaFor(value);
      const field = (toolSchema ?? entrySchema).safeParse(value).error?.issues[0]?.path.join('.');
      if (field !== undefined) {
        throw refuse(`is damaged: line ${line} has no valid "${field || 'request'}". Mend or delete that line.`);
      }
      if (toolSchema) contents.toolEntries.push(value as ToolEntry);
      else contents.entries.push({ ...(value as Entry), order: contents.entries.length, line });
    } else if (end === bytes.length && ENTRY_STARTS.some((each) => each.startsWith(text.slice(0, each.length)))) {
      return { ...contents, tornAt: start, endsInNewline: true };
    } else {
      throw refuse(`is damaged: line ${line} is not JSON in UTF-8. Mend or delete that line.`);
    }
  }
  return contents;
}

/** Readies the file that held `contents`, and gives a function that has added a whole line by the time it returns. */
export function openForAppending(path: string, contents: Contents | undefined): (entry: Entry | ToolEntry) => void {
  const writing = <Result>(action: () => Result): Result => {
    try {
      return action();
    } catch (error) {
      throw explained(error, `Cannot write the recording ${path}`);
    }
  };

  const descriptor = writing(() => {
    fs.mkdirSync(dirname(path), { recursive: true });
    const opened = fs.openSync(path, 'a', OWNER_ONLY);
    fs.chmodSync(path, OWNER_ONLY);
    if (contents?.tornAt !== undefined) fs.truncateSync(path, contents.tornAt);
    if (contents?.endsInNewline === false) fs.appendFileSync(opened, '\n');
    // Another run may have begun the file since we looked for it.
    const needsHeader = contents ? !contents.hasHeader : fs.fstatSync(opened).size === 0;
    if (needsHeader) fs.appendFileSync(opened, headerLine(process.env.PYTHONHASHSEED));
    return opened;
  });

  return (entry) =>
    writing(() => {
      const line = Buffer.from(`${JSON.stringify(entry)}\n`);
      const { size, nlink } = fs.fstatSync(descriptor);
      if (nlink === 0) throw new Error('it has been deleted or replaced');
      if (size + line.length > limits.recordingBytes) throw new Error(`it would grow past ${SIZE_LIMIT}`);
      try {
        fs.appendFileSync(descriptor, line);
      } catch (error) {
        // Half a line, left by a full disk, would damage the file once another followed it.
        fs.truncateSync(path, size);
        throw error;
      }
    });
}

function explained(error: unknown, failure: string): KediError {
  return error instanceof KediError ? error : recordingError(`${failure}: ${(error as Error).message}`);
}
