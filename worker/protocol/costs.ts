/** The body of `kediCosts`. Amounts are US dollars, and absent where no price is known. */
import type { DebugProtocol } from '@vscode/debugprotocol';

export interface CostRow {
  /** Those that were sent, and what they cost. */
  requests: number;
  cost?: number;
  /** How many of them were answered, at a price that is not known. */
  unpriced: number;
  /** The requests that a stored answer served, and what they would have cost. */
  reused: number;
  saved?: number;
}

/** The lists have the dearest first. All but `samples` count the run's requests and the samples together. */
export interface CostsBody {
  total: CostRow;
  samples: CostRow;
  byLine: (CostRow & { source: DebugProtocol.Source; line: number })[];
  byModel: (CostRow & { model: string })[];
  /** The total in one line. */
  text: string;
}
