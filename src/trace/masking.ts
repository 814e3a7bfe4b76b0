/** Takes out of a trace's entries what the debugger would not show. */
import { MaskedStream, OUTPUT_MARKER, type Secrets } from '../../base/secrets';
import type { Entry, OutputEntry } from '../../worker/protocol/history/entries';
import { withoutSecret } from '../../worker/protocol/media';

/** Outside a program's own data, these hold our keywords, paths, which events refer to, or bytes, and must stay exact. */
const EXACT_FIELDS = new Set('kind path program state source by decision how category suites role base64'.split(' '));
/** These hold a program's own data, in which any name may occur. */
const DATA_FIELDS = new Set(['arguments', 'item']);

/** Masks the entries of one trace, in their order. It may be run on entries that it has masked before. */
export class EntryMasker {
  /** A secret may be printed in two parts. */
  private readonly streams = new Map<OutputEntry['category'], { stream: MaskedStream; last: OutputEntry }>();

  constructor(private readonly secrets: Secrets) {}

  mask(entry: Entry): Entry {
    // It passed the masker on its way to the user, and a secret may have been learnt since.
    if (entry.kind === 'output') return { ...entry, text: this.secrets.mask(entry.text, OUTPUT_MARKER) };
    if (entry.kind === 'source') return { ...entry, text: this.secrets.blank(entry.text) };
    if (entry.kind === 'run') return { ...entry, cwd: this.secrets.mask(entry.cwd) };
    if (entry.kind === 'loss') return entry;
    const masked = this.masked(entry, false) as Entry;
    if (masked.kind === 'call')
      masked.call.media &&= masked.call.media.map((each) => withoutSecret(each, this.secrets));
    // Masking moves the text, and the offsets would then mark the wrong words.
    if (masked.kind === 'call' && entry.kind === 'call' && masked.call.prompt !== entry.call.prompt)
      delete masked.call.substitutions;
    return masked;
  }

  /** For secrets that were learnt since. Output that could begin one is held back, until `rest`. */
  maskAgain(entry: Entry): Entry {
    if (entry.kind !== 'output') return this.mask(entry);
    const stream = this.streams.get(entry.category)?.stream ?? new MaskedStream(this.secrets);
    this.streams.set(entry.category, { stream, last: entry });
    return { ...entry, text: stream.write(entry.text) };
  }

  rest(): OutputEntry[] {
    const held = [...this.streams.values()].map(({ stream, last }) => ({ ...last, text: stream.end() }));
    this.streams.clear();
    return held.filter(({ text }) => text);
  }

  private masked(data: unknown, isData: boolean): unknown {
    if (typeof data === 'string') return this.secrets.maskStored(data);
    if (typeof data === 'number' && isData && this.secrets.mayBeNumber) {
      const text = this.secrets.mask(String(data));
      return text === String(data) ? data : text;
    }
    if (typeof data !== 'object' || data === null) return data;
    if (Array.isArray(data)) return data.map((item) => this.masked(item, isData));
    const fields = Object.entries(data).map(([name, value]: [string, unknown]) => {
      if (isData) return [this.secrets.mask(name), this.masked(value, true)];
      return [name, EXACT_FIELDS.has(name) ? value : this.masked(value, DATA_FIELDS.has(name))];
    });
    return Object.fromEntries(fields);
  }
}
