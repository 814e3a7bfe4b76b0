import { limits } from '../base/limits';
import type { Diagnostic, Position } from './tree';

/** Collects the errors of one file. A line keeps its first error only, as later ones mostly follow from it. */
export class Reporter {
  private byLine = new Map<number, Diagnostic>();

  /** Neither text may quote source other than an identifier or a single character, since source can hold secrets. */
  report({ line, column }: Position, message: string, hint: string): void {
    if (!this.byLine.has(line)) this.byLine.set(line, { line, column, message, hint });
    // Only the first lines are reported, so a file of nothing but errors need not keep them all.
    if (this.byLine.size > 2 * limits.diagnostics)
      this.byLine = new Map(this.diagnostics().map((kept) => [kept.line, kept]));
  }

  diagnostics(): Diagnostic[] {
    return [...this.byLine.values()].sort((a, b) => a.line - b.line).slice(0, limits.diagnostics);
  }
}

const quotedChars = 60;

export function quote(name: string): string {
  return `'${name.length > quotedChars ? `${name.slice(0, quotedChars)}…` : name}'`;
}

/** Names a character so that an invisible one can be found too. */
export function describeCharacter(character: string): string {
  // As a literal, the pattern would cost milliseconds at every start.
  const visible = new RegExp(String.raw`^[\p{L}\p{N}\p{P}\p{S}]$`, 'u');
  if (visible.test(character)) return character === "'" ? `"'"` : quote(character);
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}
