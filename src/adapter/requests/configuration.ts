/** The requests that say where to stop. They work before a launch, during a run and after it. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { dataBreakpointOn } from '../breakpoints/triggers';
import { linesThatStop } from '../breakpoints/verdicts';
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
  setBreakpoints: handler(
    setBreakpointsArguments,
    ({ breakpoints, dialect }, args): DebugProtocol.SetBreakpointsResponse['body'] => {
      const given: DebugProtocol.SourceBreakpoint[] = args.breakpoints ?? args.lines.map((line) => ({ line }));
      const requests = given.map(({ line, column, ...options }) => ({
        ...options,
        line: dialect.lineIn(line),
        column: column === undefined ? undefined : dialect.columnIn(column),
      }));
      return { breakpoints: breakpoints.replace(args.source.path, requests) };
    },
  ),

  breakpointLocations: handler(locationsArguments, ({ dialect, sources }, { source, line, endLine = line }) => {
    const range = [dialect.lineIn(line), dialect.lineIn(endLine)] as const;
    const lines = source.path ? linesThatStop(dialect.pathIn(source.path), sources, ...range) : [];
    return { breakpoints: lines.map((each) => ({ line: dialect.lineOut(each) })) };
  }),

  setFunctionBreakpoints: handler(functionBreakpointsArguments, ({ breakpoints, controls }, args) => {
    const verdicts = breakpoints.triggers.setFunctions(args.breakpoints);
    controls.sendFilters();
    return { breakpoints: verdicts };
  }),

  dataBreakpointInfo: handler(dataInfoArguments, ({ lanes, sources }, { name, variablesReference, frameId }) => {
    if (!variablesReference) return dataBreakpointOn(sources, lanes.frame(frameId), name);
    const { frame, rows } = lanes.container(variablesReference);
    return dataBreakpointOn(sources, frame, name, rows);
  }),

  setDataBreakpoints: handler(dataBreakpointsArguments, ({ breakpoints, controls }, args) => {
    const verdicts = breakpoints.triggers.setData(args.breakpoints);
    controls.sendFilters();
    return { breakpoints: verdicts };
  }),

  setExceptionBreakpoints: handler(setExceptionBreakpointsArguments, ({ breakpoints, controls }, args) => {
    const plain = args.filters.map((filterId) => ({ filterId }));
    const { filters, breakpoints: verdicts } = breakpoints.triggers.setFilters([...plain, ...args.filterOptions]);
    breakpoints.filters = filters;
    controls.sendFilters();
    return args.filterOptions.length > 0 ? { breakpoints: verdicts } : undefined;
  }),
};
