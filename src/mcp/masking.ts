import { MaskedStream, type Secrets, VALUE_MARKER } from '../../base/secrets';
import { isSensitiveName } from '../../base/sensitive-names';
import type { OutputListener, OutputStream } from './adapter';

/** In a printed container or object, what stands before a value: `'name': `, `name=` or `Name: `. */
const LABEL = /(?<![\w-])([\w-]+)['"]?(?:: ?|=)/g;
/** A quoted text or a bracketed group, either of which the adapter may have cut short, or else a bare word. */
const LABELLED_VALUE = /b?'(?:[^'\\]|\\.)*'?|b?"(?:[^"\\]|\\.)*"?|[^\s,'"()[\]{}]*[([{].*|[^\s,)\]}]+/sy;
const PATH = /^\s*[\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}\p{N}_]+|\[[^\]]*\])*\s*$/u;

/** Hides secrets in what another adapter says. With no `secrets` it changes nothing, since ours masks for itself. */
export class Masking {
  private readonly streams = new Map<OutputStream, MaskedStream>();

  constructor(private readonly secrets?: Secrets) {}

  text(text: string): string {
    return this.secrets?.mask(text) ?? text;
  }

  /** Keeps every line in its place, even where a secret spans several. */
  source(text: string): string {
    return this.secrets?.blank(text) ?? text;
  }

  /** Whether an expression is a name or a path, such as `config["password"]`, with a sensitive part. */
  hidesPath(name: string): boolean {
    if (!this.secrets) return false;
    // An index that is not quoted, as in `rows[key]`, does not name the value.
    return (
      PATH.test(name) &&
      name
        .replace(/\[[^'"\]]*\]/g, '')
        .split(/[.[]/)
        .some(isSensitiveName)
    );
  }

  hidesRow(name: string): boolean {
    return this.secrets !== undefined && isSensitiveName(name);
  }

  /** Other adapters print a container with its contents, so entries with sensitive names are hidden there too. */
  value(printed: string): string {
    if (!this.secrets) return printed;
    const text = this.secrets.mask(printed);
    let shown = '';
    let at = 0;
    for (const { 0: label, 1: name = '', index } of text.matchAll(LABEL)) {
      if (index < at || !isSensitiveName(name)) continue;
      LABELLED_VALUE.lastIndex = index + label.length;
      if (!LABELLED_VALUE.test(text)) continue;
      shown += text.slice(at, index + label.length) + VALUE_MARKER;
      at = LABELLED_VALUE.lastIndex;
    }
    return shown + text.slice(at);
  }

  /** Any body as JSON. Each text is masked before it is escaped. */
  json(body: unknown): string {
    if (!this.secrets) return JSON.stringify(body);
    const masked = JSON.stringify(body, (key, value: unknown) => {
      if (this.hidesRow(key)) return VALUE_MARKER;
      if (typeof value === 'string') return key === 'value' || key === 'result' ? this.value(value) : this.text(value);
      const row = value as { name?: unknown; value?: unknown } | null;
      const isHidden = typeof row?.name === 'string' && row.value !== undefined && this.hidesRow(row.name);
      return isHidden ? { name: row.name, value: VALUE_MARKER, variablesReference: 0 } : value;
    });
    return this.text(masked);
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
