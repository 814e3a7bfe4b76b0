/** Breakpoints as the worker gets them: verified, with their options parsed. */
import type { DebugExpression, HitCondition, LogMessage } from '../../grammar/expression-tree';

export interface BreakpointOptions {
  condition?: DebugExpression;
  hitCondition?: HitCondition;
  logMessage?: LogMessage;
}

export interface Breakpoint extends BreakpointOptions {
  id: number;
}

export interface LineBreakpoint extends Breakpoint {
  line: number;
}

export interface FunctionBreakpoint extends Breakpoint {
  name: string;
}

/** A variable by where it is written, so in every call of its procedure and in every run. */
export interface VariableAddress {
  path: string;
  /** Empty at a file's top level. */
  procedure: string;
  name: string;
}

export interface DataBreakpoint extends Breakpoint, VariableAddress {}

/** The breakpoints that belong to no line. */
export interface Triggers {
  functions: FunctionBreakpoint[];
  data: DataBreakpoint[];
  /** By filter, for those that are on only under conditions, of which one must hold. */
  filters: Partial<Record<string, Breakpoint[]>>;
}
