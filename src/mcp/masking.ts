import { alreadyMasked, type Masked } from '../../base/masked';
import { hiddenFields, PRINTED } from '../../base/printed-fields';
import { reachBefore, secretBytes } from '../../base/secret-bytes';
import { cover, MaskedStream, type Secrets, VALUE_MARKER } from '../../base/secrets';
import { type Sensitivity, sensitivityOf } from '../../base/sensitivity';
import { redactedData } from '../../worker/protocol/shown-text';
import type { OutputListener, OutputStream } from './adapter';

interface Printed {
  value: string;
  variablesReference?: number;
}

const PATH = /^\s*[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+|\[[^\]]*\])*\s*$/u;

const MIN_ARRAY_BYTES = 4;
/** One of a list: `104`, `0x68`, gdb's `104 'h'`, or lldb's `[0] = 0x68` and `[0] = 'h'`. */
const LISTED_BYTE = /(\[\d+\] = )?((?:-|\b)(?:0x[\da-f]{1,2}|\d{1,3})\b(?: '(?:\\\w+|\\?.)')?|'(?:\\\w+|\\?.)')/g;
/** As Delve prints a slice of bytes, js-debug a buffer, and a native debugger an array in a format of numbers. */
const BYTE_LIST = new RegExp(`${LISTED_BYTE.source}(?:(?:, ?|,?\\n *)${LISTED_BYTE.source}){3,}`, 'g');
/** The characters that a pointer points at, which may lie within a secret. */
const C_STRING = /((?:^|\b0x[\da-f]+ (?:<[^<>]*> )?)")([^"\\]*(?:\\.[^"\\]*)*)/g;

/** Hides secrets in what another adapter says. With no `secrets` it changes nothing, since ours masks for itself. */
export class Masking {
  private readonly streams = new Map<OutputStream, MaskedStream>();
  /** By reference, the sensitivity of each container's name, which passes to its entries. */
  private readonly containers = new Map<number, Sensitivity>();

  constructor(private readonly secrets?: Secrets) {}

  text(text: string): Masked {
    return this.secrets?.mask(text) ?? alreadyMasked(text);
  }

  /** Keeps every line in its place, even where a secret spans several. */
  source(text: string): string {
    return this.secrets?.blank(text) ?? text;
  }

  /** How many bytes before a stretch of memory must be searched with it. */
  get reachBefore(): number {
    return this.secrets ? reachBefore(this.secrets) : 0;
  }

  /** For each byte of memory, 1 if it is part of a secret. */
  bytes(bytes: Buffer): Uint8Array {
    return this.secrets ? secretBytes(this.secrets, bytes) : new Uint8Array(bytes.length);
  }

  /** All the rows of a container. An array of characters or bytes would spell a secret one row at a time. */
  elements<Row extends Printed>(rows: Row[]): Row[] {
    const codes = this.secrets ? rows.map(({ value }) => byteIn(value)) : [];
    if (codes.filter((code) => code !== undefined).length < MIN_ARRAY_BYTES) return rows;
    const hidden = this.hiddenAmong(codes);
    return rows.map((row, index) => (hidden[index] ? { ...row, value: VALUE_MARKER } : row));
  }

  /** The result of an expression, judged by its parts if it is a name or a path such as `config["password"]`. */
  result<Row extends Printed>(expression: string, row: Row): Row {
    return this.judged(row, sensitivityOfPath(expression));
  }

  /** A row of the container or scope with the reference `parent`. */
  row<Row extends Printed & { name: string }>(row: Row, parent = 0): Row {
    return this.judged(row, sensitivityOf(row.name.replace(/^\[(\d+)\]$/, '$1'), this.containers.get(parent)));
  }

  /** Other adapters print a container with its contents, so what names hide is hidden there too. */
  value(printed: string, sensitivity?: Sensitivity): string {
    const { secrets } = this;
    if (!secrets) return printed;
    const text = secrets
      .mask(printed)
      .replace(BYTE_LIST, (list) => this.byteList(list))
      .replace(C_STRING, (whole, pointer: string, rest: string) =>
        secrets.isRest(rest) ? pointer + VALUE_MARKER : whole,
      );
    return cover(text, hiddenFields(text, PRINTED, sensitivity), () => VALUE_MARKER);
  }

  /** The body of the response to any request, as JSON. Each text is masked before it is escaped. */
  json(body: unknown, { expression, name, variablesReference }: Record<string, unknown> = {}): string {
    if (!this.secrets) return JSON.stringify(body);
    const path = [expression, name].find((each) => typeof each === 'string') ?? '';
    const masked = JSON.stringify(redactedData(body), (key, value: unknown) => {
      if (typeof value === 'string') {
        return key === 'value' || key === 'result' ? this.value(value, sensitivityOfPath(path)) : this.text(value);
      }
      if (key === 'variables' && Array.isArray(value)) return this.elements(value as Printed[]);
      const row = value as (Printed & { name: string }) | null;
      const isRow = typeof row?.name === 'string' && typeof row.value === 'string';
      return isRow ? this.row(row, Number(variablesReference)) : value;
    });
    return this.text(masked);
  }

  /** An adapter may have cut the array short, so it is searched as a text that ends in an ellipsis. */
  private hiddenAmong(codes: (number | undefined)[]): Uint8Array {
    return this.bytes(Buffer.concat([Buffer.from(codes.map((code) => code ?? 0)), Buffer.from('...')]));
  }

  private byteList(list: string): string {
    const hidden = this.hiddenAmong([...list.matchAll(LISTED_BYTE)].map(([, , byte = '']) => byteIn(byte)));
    let index = 0;
    return list.replace(LISTED_BYTE, (whole, label?: string) => (hidden[index++] ? `${label ?? ''}**` : whole));
  }

  private judged<Row extends Printed>(row: Row, sensitivity: Sensitivity): Row {
    if (!this.secrets) return row;
    const { variablesReference = 0 } = row;
    if (variablesReference > 0) this.containers.set(variablesReference, sensitivity);
    const value = this.value(row.value, sensitivity);
    const isHidden = sensitivity === 'strong' && (variablesReference > 0 || value.includes(VALUE_MARKER));
    return isHidden ? { ...row, value: VALUE_MARKER, variablesReference: 0 } : { ...row, value };
  }

  /** The part of the output that may leave now. A tail that could begin a secret is held back. */
  output(stream: OutputStream, text: string): string {
    if (!this.secrets) return text;
    const masked = this.streams.get(stream) ?? new MaskedStream(this.secrets);
    this.streams.set(stream, masked);
    return masked.write(text);
  }

  /** Gives up what was held back, once no more can come. */
  flush(listener: OutputListener): void {
    for (const [stream, masked] of this.streams) listener(stream, masked.end());
    this.streams.clear();
  }
}

/** As debuggers print one: `104`, `0x68`, `104 'h'`, `104 = 0x68`, `'h'` or `'\xc3'`. */
function byteIn(printed: string): number | undefined {
  const [, number, character, escape] =
    /^(?:(-?\d{1,3}|0x[\da-f]{1,2})(?: |$)|'\\?(.)'$|'\\(x[\da-f]{2})'$)/.exec(printed) ?? [];
  if (number ?? escape) return Number(number ?? `0${escape}`) & 0xff;
  return character?.charCodeAt(0);
}

function sensitivityOfPath(expression: string): Sensitivity {
  if (!PATH.test(expression)) return 'none';
  // An index that is not quoted, as in `rows[key]`, does not name the value.
  const names = expression.replace(/\[[^'"\]]*\]/g, '.0').split(/[.[]/);
  return names.reduce<Sensitivity>((outer, name) => sensitivityOf(name, outer), 'none');
}
