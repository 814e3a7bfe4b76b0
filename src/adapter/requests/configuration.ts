/** The requests that say where to stop. They work before a launch, during a run and after it. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { dataBreakpointOn } from '../breakpoints/triggers';
import { linesThatStop } from '../breakpoints/verification';
import { FILTER_IDS } from '../capabilities';
import { handler, type Handlers, sourceArgument } from './handler';

const option = z.optional(z.string());

const sourceBreakpoint = z.object({
  line: z.int(),
  column: z.optional(z.int()),
  condition: option,
  hitCondition: option,
  logMessage: option,
  mode: option,
});

const setBreakpointsArguments = z.object({
  source: sourceArgument,
  breakpoints: z.optional(z.array(sourceBreakpoint)),
  /** The protocol's older spelling of `breakpoints`. */
  lines: z._default(z.array(z.int()), []),
});

const locationsArguments = z.object({ source: sourceArgument, line: z.int(), endLine: z.optional(z.int()) });

const conditions = { condition: option, hitCondition: option };
const functionBreakpointsArguments = z.object({ breakpoints: z.array(z.object({ name: z.string(), ...conditions })) });

const dataInfoArguments = z.object({
  name: z.string(),
  variablesReference: z.optional(z.int()),
  frameId: z.optional(z.int()),
});
const dataBreakpointsArguments = z.object({
  breakpoints: z.array(z.object({ dataId: z.string(), accessType: z.optional(z.literal('write')), ...conditions })),
});

const unsupportedList = z.optional(z.array(z.unknown()).check(z.maxLength(0, 'is not supported; use "filters"')));

const setExceptionBreakpointsArguments = z.object({
  filters: z.array(z.enum(FILTER_IDS)),
  filterOptions: z._default(z.array(z.object({ filterId: z.enum(FILTER_IDS), condition: option, mode: option })), []),
  exceptionOptions: unsupportedList,
});

export const configurationRequests: Handlers = {
  setBreakpoints: handler(setBreakpointsArguments, ({ breakpoints, format }, args) => {
    const given: DebugProtocol.SourceBreakpoint[] = args.breakpoints ?? args.lines.map((line) => ({ line }));
    const requests = given.map(({ line, column, ...options }) => ({
      ...options,
      line: format.lineIn(line),
      column: column === undefined ? undefined : format.columnIn(column),
    }));
    return { breakpoints: breakpoints.replace(args.source.path, requests) };
  }),

  breakpointLocations: handler(locationsArguments, ({ format, sources }, { source, line, endLine = line }) => {
    const range = [format.lineIn(line), format.lineIn(endLine)] as const;
    const lines = source.path ? linesThatStop(format.pathIn(source.path), sources, ...range) : [];
    return { breakpoints: lines.map((each) => ({ line: format.lineOut(each) })) };
  }),

  setFunctionBreakpoints: handler(functionBreakpointsArguments, ({ breakpoints, controls }, args) => {
    const results = breakpoints.triggers.setFunctions(args.breakpoints);
    controls.sendFilters();
    return { breakpoints: results };
  }),

  dataBreakpointInfo: handler(dataInfoArguments, ({ lanes, sources, secrets }, args) => {
    const container = args.variablesReference ? lanes.container(args.variablesReference) : undefined;
    return dataBreakpointOn(
      sources,
      secrets,
      container?.frame ?? lanes.frame(args.frameId),
      args.name,
      container?.rows,
    );
  }),

  setDataBreakpoints: handler(dataBreakpointsArguments, ({ breakpoints, controls }, args) => {
    const results = breakpoints.triggers.setData(args.breakpoints);
    controls.sendFilters();
    return { breakpoints: results };
  }),

  setExceptionBreakpoints: handler(setExceptionBreakpointsArguments, ({ breakpoints, controls }, args) => {
    const plain = args.filters.map((filterId) => ({ filterId }));
    const results = breakpoints.triggers.setFilters([...plain, ...args.filterOptions]);
    controls.sendFilters();
    return args.filterOptions.length > 0 ? { breakpoints: results } : undefined;
  }),
};
