/** What passes between the inspector and `kedi_kernel/tracing/` about breakpoints. */
import type { Secrets } from '../../base/secrets';
import type { HitCondition } from '../../grammar/expression-tree';
import type { ExpressionSettings } from './expressions';

/** The part of a breakpoint by which the kernel can tell that a pass will not stop. */
export interface Gate {
  id: number;
  condition?: string;
  /** The condition's names, if it needs no guards while they are numbers. */
  numbers?: string[];
  hitCondition?: HitCondition;
}

export interface PythonBreakpoints {
  lines: [path: string, [line: number, Gate | null][]][];
  functions: [name: string, Gate | null][];
  justMyCode: boolean;
  /** Null if none has a condition. */
  guards: (Pick<ExpressionSettings, 'steps' | 'stem' | 'ofNumbers'> & { signs: Secrets['signs'] }) | null;
}

/** What the kernel knows of a pass that it reports. */
export interface PythonMarks {
  /** The names of the function whose first statement this is. */
  entered?: string[];
  /** How often these breakpoints were hit before. */
  hits?: [id: number, count: number][];
  /** The program called `breakpoint()`. */
  isAsked?: true;
}
