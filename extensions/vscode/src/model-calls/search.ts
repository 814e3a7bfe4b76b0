/** The calls that the view's search finds. It runs here, where the calls outlast the adapter. */
import { type CallQuery, matches, parseQuery } from '../../../../worker/protocol/call-query';
import type { CallStore } from './call-store';
import type { Found } from './messages';

export class Search {
  private query: CallQuery | undefined;
  private problem: string | undefined;
  private readonly ids = new Set<number>();

  get found(): Found {
    return { ids: this.query && [...this.ids], problem: this.problem };
  }

  /** A query that cannot be read, as while it is being typed, leaves the last one in force. */
  ask(text: string, store: CallStore | undefined): void {
    this.problem = undefined;
    try {
      this.query = text.trim() ? parseQuery(text) : undefined;
    } catch (error) {
      this.problem = (error as Error).message;
      return;
    }
    if (store) this.restart(store);
  }

  restart(store: CallStore): void {
    this.ids.clear();
    this.judge(store, store.ids);
  }

  judge(store: CallStore, changed: Iterable<number>): void {
    if (!this.query) return;
    for (const id of changed) {
      const call = store.details(id);
      if (call && matches(this.query, call)) this.ids.add(id);
      else this.ids.delete(id);
    }
  }
}
