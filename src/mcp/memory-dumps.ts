/** Hides secrets in what a debugger's own commands print of memory, such as gdb's `x` and lldb's `memory read`. */
import { VALUE_MARKER } from '../../base/secrets';
import { readMemory } from './memory';
import type { Session } from './session';

/** Its label, which holds its address, and its contents. */
const ROW = /^([ \t=>-]*(0x[\da-f]{1,16})(?: <.*?>)?:[ \t]+)(.*)$/i;
/** Rows that lie farther apart are not of one dump. */
const MAX_ROW_BYTES = 4096n;
/** The most that gdb puts in a row of numbers. */
const USUAL_ROW_BYTES = 16;

interface Row {
  line: number;
  label: string;
  address: bigint;
  contents: string;
}

/** The formats are many, and a dump may begin within a secret, so a row is judged by the memory at its address. */
export async function maskDumps(session: Session, text: string): Promise<string> {
  if (!session.target.capabilities.supportsReadMemoryRequest) return text;
  const lines = text.split(/\r?\n/);
  const secretRows: Row[] = [];
  for (const dump of dumpsIn(lines)) secretRows.push(...(await secretRowsOf(session, dump)));
  for (const { line, label } of secretRows) lines[line] = label + VALUE_MARKER;
  return secretRows.length > 0 ? lines.join('\n') : text;
}

function dumpsIn(lines: string[]): Row[][] {
  const dumps: Row[][] = [];
  for (const [line, text] of lines.entries()) {
    const [, label, address, contents = ''] = ROW.exec(text) ?? [];
    if (!label || !address) continue;
    const row = { line, label, address: BigInt(address), contents };
    const dump = dumps.at(-1) ?? [];
    const step = row.address - (dump.at(-1)?.address ?? row.address);
    if (step > 0n && step <= MAX_ROW_BYTES) dump.push(row);
    else dumps.push([row]);
  }
  return dumps;
}

async function secretRowsOf(session: Session, dump: Row[]): Promise<Row[]> {
  const [first] = dump;
  if (!first) return [];
  const starts = dump.map(({ address }) => Number(address - first.address));
  const [last = 0, previous] = [starts.at(-1), starts.at(-2)];
  // Nothing says where the last row ends, so the guess is generous.
  const size = last + Math.max(USUAL_ROW_BYTES, previous === undefined ? first.contents.length : last - previous);
  const memory = await readMemory(session, `0x${first.address.toString(16)}`, 0, size).catch(() => undefined);
  return dump.filter((_, index) => memory?.hidden.subarray(starts[index], starts[index + 1]).includes(1));
}
