/** Remembers what a run has written, so that the next does not show it again on its way back to a place. */
import { getOrCreate } from '../../../base/maps';
import { limits } from '../../../base/limits';
import { masked, type Masked } from '../../../base/masked';

const LINES = /[^\n]*\n|[^\n]+/g;

export class ShownOutput<Category extends string> {
  private texts = new Map<Category, string>();
  private chars = 0;
  /** By category and line: how often the last run showed it. Set only on the way back. */
  private seen: Map<string, number> | undefined;
  /** The start of a line whose end has not come. */
  private readonly held = new Map<Category, Masked>();

  /** A run starts. */
  begin(hidesRepeats: boolean): void {
    const seen = (this.seen = hidesRepeats ? new Map<string, number>() : undefined);
    for (const [category, text] of seen ? this.texts : []) {
      for (const line of text.match(LINES) ?? []) seen?.set(category + line, (seen.get(category + line) ?? 0) + 1);
    }
    this.texts = new Map();
    this.chars = 0;
    this.held.clear();
  }

  /** The part of `text` to show. */
  pass(category: Category, text: Masked): Masked {
    if ((this.chars += text.length) <= limits.savedOutputChars)
      this.texts.set(category, getOrCreate(this.texts, category, () => '') + text);
    if (!this.seen?.size) return text;
    let rest = masked`${this.held.get(category) ?? masked``}${text}`;
    let unseen = masked``;
    for (let end; (end = rest.indexOf('\n') + 1) > 0; rest = rest.slice(end)) {
      const line = rest.slice(0, end);
      if (!this.take(category + line)) unseen = masked`${unseen}${line}`;
    }
    const isHeld = rest.length < limits.savedOutputChars;
    this.held.set(category, isHeld ? rest : masked``);
    return isHeld ? unseen : masked`${unseen}${rest}`;
  }

  /** Gives the unfinished lines. With `isOver`, all that follows is shown. */
  release(isOver: boolean): [Category, Masked][] {
    const held = [...this.held].filter(([category, text]) => text && !(isOver && this.take(category + text)));
    this.held.clear();
    if (isOver || held.length > 0) this.seen = undefined;
    return held;
  }

  private take(line: string): boolean {
    const count = this.seen?.get(line) ?? 0;
    if (count > 0) this.seen?.set(line, count - 1);
    return count > 0;
  }
}
