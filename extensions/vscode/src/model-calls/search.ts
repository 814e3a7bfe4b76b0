/** The calls that the view's search finds. It runs here, where the calls outlast the adapter. */
import { runInNewContext } from 'node:vm';
import { limits } from '../../../../base/limits';
import { type CallQuery, matches, parseQuery } from '../../../../worker/protocol/call-query';
import type { CallStore } from './call-store';
import type { Found } from './messages';

export class Search {
  private query: CallQuery | undefined;
  private problem: string | undefined;
  private readonly ids = new Set<number>();

  constructor(private readonly mostMs: number = limits.callSearchMs) {}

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
    const { query } = this;
    if (!query) return;
    const search = (): void => {
      for (const id of changed) {
        const call = store.details(id);
        if (call && matches(query, call)) this.ids.add(id);
        else this.ids.delete(id);
      }
    };
    try {
      // A regular expression that backtracks without end would freeze every extension.
      runInNewContext('search()', { search }, { timeout: this.mostMs });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      this.query = undefined;
      this.problem = 'The search took too long; use a simpler regular expression.';
    }
  }
}
