/** An expression that a snapshot cannot answer, on its way to a worker and back. */
import { masked, type Masked } from '../../base/masked';
import type { DescriptionOf } from './rows';
import type { Row } from './snapshot';

/** A capture that is not filled in yet, or an expression that needs one. */
export const PENDING = masked`<promise: pending>`;

export interface ExpressionQuery {
  /** For CPython. */
  source: string;
  /** Its position in the snapshot on show. */
  frame: number;
  /** Only the globals of that frame's file are in view. */
  isTopLevel?: boolean;
  /** Further names, with plain data: the model calls that the expression mentions. */
  data?: Record<string, unknown>;
}

/** A refusal is a clause. `canRun` if running the expression as the program's own Python would give a value. */
export type Evaluation = { row: Row } | { refusal: Masked; canRun: boolean };

/** What is left of a run that is over. It is not masked, and goes only to a worker that evaluates on it. */
export interface KeptValues {
  scopes: DescriptionOf<never>[];
  /** For each frame of the last snapshot: positions in `scopes`, in the order in which a name is looked up. */
  frames: number[][];
  secrets: string[];
}
