/** The actions on a compiled program's memory and instructions. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { limits } from '../../../base/limits';
import { VALUE_MARKER } from '../../../base/secrets';
import { evaluate } from '../../client/variables';
import { required } from '../input';
import { type Memory, readMemory } from '../memory';
import type { Session } from '../session';
import type { Call } from '../sessions';
import { fitting, PAGE_CHARS, restNote } from '../text';
import { brief, placeText } from '../views';

const ROW_BYTES = 16;
const USUAL_BYTES = 128;
const USUAL_INSTRUCTIONS = 20;
/** Of x86, whose instructions are the longest. */
const INSTRUCTION_BYTES = 15;

const ADDRESS = /^0x[\da-f]+$/i;
/** A pointer or a function as debuggers print it, perhaps after its type. */
const PRINTED_ADDRESS = /^(?:\(.*?\) |\{.*?\} )?(0x[\da-f]+)\b/i;

const hexOf = (address: bigint): string => `0x${address.toString(16)}`;

/** An address stands for itself, a pointer for what it points at, and any other expression for its own place. */
export async function referenceOf({ session, input }: Call, given: string): Promise<string> {
  if (ADDRESS.test(given)) return given;
  const result = await evaluate(session.target.client, given, (await session.frame(input)).id, 'watch');
  if (session.masking.result(given, result).value === VALUE_MARKER) throw new Error(`${given} is a secret.`);
  const reference = PRINTED_ADDRESS.exec(result.value)?.[1] ?? result.memoryReference;
  if (reference === undefined) throw new Error(`${given} has no address. Give a pointer, such as &${given}.`);
  return reference;
}

export async function showMemory(call: Call): Promise<string[]> {
  const { session, input } = call;
  const { start = 0, count = USUAL_BYTES } = input;
  const wanted = Math.min(count, limits.agentMemoryBytes);
  const memory = await readMemory(session, await referenceOf(call, required(input, 'address')), start, wanted);
  const { length } = memory.bytes;
  return [
    ...dumpOf(memory),
    ...(memory.hidden.includes(1) ? [`** is a byte of a secret: ${VALUE_MARKER}`] : []),
    ...(length < wanted
      ? [`What follows these ${length} bytes cannot be read.`]
      : restNote(start + count, start + length, 'more bytes')),
  ];
}

function dumpOf({ address, bytes, hidden }: Memory): string[] {
  const rows: string[] = [];
  for (let at = 0; at < bytes.length; at += ROW_BYTES) {
    const row = [...bytes.subarray(at, at + ROW_BYTES)].map((byte, index) => (hidden[at + index] ? undefined : byte));
    const hex = row.map((byte) => byte?.toString(16).padStart(2, '0') ?? '**').join(' ');
    const text = row.map((byte) => (byte === undefined ? '*' : String.fromCharCode(byte).replace(/[^ -~]/, '.')));
    rows.push(`${hexOf(address + BigInt(at))}  ${hex.padEnd(3 * ROW_BYTES)} ${text.join('')}`);
  }
  return rows;
}

export async function writeMemory(call: Call): Promise<string[]> {
  const { session, input } = call;
  const hex = required(input, 'value').replace(/\s/g, '');
  if (!/^(?:[\da-f]{2})+$/i.test(hex)) throw new Error('"value" must be bytes in hex, lowest first, such as "2a 00".');
  const bytes = Buffer.from(hex, 'hex');
  const memoryReference = await referenceOf(call, required(input, 'address'));
  const body = await session.target.client.request('writeMemory', { memoryReference, data: bytes.toString('base64') });
  return [`Wrote ${body?.bytesWritten ?? bytes.length} of ${bytes.length} bytes at ${memoryReference}.`];
}

export async function disassemble(call: Call): Promise<string[]> {
  const { session, input } = call;
  const { start = 0, count = USUAL_INSTRUCTIONS } = input;
  const current = (await session.frame(input)).instructionPointerReference;
  const memoryReference = input.address ? await referenceOf(call, input.address) : current;
  if (memoryReference === undefined) throw new Error('This frame has no instruction pointer; give "address".');
  const body = await session.target.client.request('disassemble', {
    memoryReference,
    instructionOffset: start,
    instructionCount: Math.min(count, limits.agentInstructions),
    resolveSymbols: true,
  });
  const all = (body?.instructions ?? []).filter((each) => each.presentationHint !== 'invalid');
  if (all.length === 0) return [`There are no instructions at ${memoryReference}.`];
  const isHidden = await secretInstructions(session, all);
  let source: Dap.Source | undefined;
  let place = '';
  const lines = all.map(({ address, instruction, symbol, location, line }, index) => {
    source = location ?? source;
    const before = place;
    if (source && line) place = placeText(session, { source, line });
    const note = [symbol && brief(session, symbol), place !== before && place].filter(Boolean).join(' ');
    const mark = current !== undefined && BigInt(address) === BigInt(current) ? '>' : ' ';
    const text = isHidden[index] ? VALUE_MARKER : brief(session, instruction.replace(/\s+/g, ' ').trim());
    return `${mark} ${hexOf(BigInt(address))}  ${text}${note && `  (${note})`}`;
  });
  const shown = fitting(lines, PAGE_CHARS);
  const isCut = shown.length < lines.length || count > limits.agentInstructions;
  return [...shown, ...(isCut ? restNote(start + count, start + shown.length) : [])];
}

/** Data that is read as code would spell a secret in its operands. */
async function secretInstructions(session: Session, all: Dap.DisassembledInstruction[]): Promise<boolean[]> {
  const [first] = all;
  if (!first || !session.target.capabilities.supportsReadMemoryRequest) return [];
  const offsets = all.map(({ address }) => Number(BigInt(address) - BigInt(first.address)));
  const size = all.length * INSTRUCTION_BYTES;
  // Delve reads only the values that it has shown.
  const memory = await readMemory(session, first.address, 0, size).catch(() => undefined);
  const endOf = (at: number, index: number): number => offsets[index + 1] ?? at + INSTRUCTION_BYTES;
  return offsets.map((at, index) => memory?.hidden.subarray(at, endOf(at, index)).includes(1) ?? false);
}
