/** What the extension and a table's page say to each other. */
import type { TableBody, TableQuery } from '../../../../../worker/protocol/tables';

export type FromTable =
  /** The page reads one at a time, and each gets `read` or `unread`. */
  { kind: 'read'; query: TableQuery } | { kind: 'copyRange'; query: TableQuery } | { kind: 'copyCell'; text: string };

export type ToTable =
  | { kind: 'read'; body: TableBody }
  | { kind: 'unread'; problem: string }
  /** The program has stopped again or has been changed, so what was read is void. */
  | { kind: 'changed' }
  /** Nothing can be read until the next `changed`, and what was read is as of the last stop. */
  | { kind: 'unavailable'; why: string }
  | { kind: 'copied'; problem?: string };
