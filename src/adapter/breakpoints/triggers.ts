import type { DebugProtocol } from '@vscode/debugprotocol';
import { masked, type Outgoing } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import { proceduresAround } from '../../../grammar/definitions';
import type { Breakpoint, Triggers, VariableAddress } from '../../../worker/protocol/breakpoints';
import type { Filter } from '../../../worker/protocol/messages';
import type { Sources } from '../../run/sources';
import type { Frame } from '../stops/stop-view';
import { VARIABLE_SCOPES } from '../stops/watches';
import { type BreakpointIds, readOptions, type WrittenOptions } from './options';

const FUNCTION_NAME = /^[\p{XID_Start}_]\p{XID_Continue}*(?:\.[\p{XID_Start}_]\p{XID_Continue}*)*$/u;
const DATA_ID = /^(?<procedure>[^:]*):(?<name>[^:]+):(?<path>.+)$/s;

/** Function breakpoints, data breakpoints and the filters' conditions. Each method replaces one set. */
export class BreakpointTriggers {
  readonly verified: Triggers = { functions: [], data: [], filters: {} };

  constructor(
    private readonly ids: BreakpointIds,
    private readonly secrets: Secrets,
    /** Those that are on. */
    public filters: Filter[],
  ) {}

  setFunctions(requests: DebugProtocol.FunctionBreakpoint[]): Outgoing<DebugProtocol.Breakpoint>[] {
    this.verified.functions = [];
    return this.verify('functions', requests, 'name', (name, breakpoint) => {
      if (!FUNCTION_NAME.test(name))
        return 'Give the name of a procedure, a Python function or a Class.method, with nothing around it.';
      return void this.verified.functions.push({ ...breakpoint, name });
    });
  }

  setData(requests: (WrittenOptions & { dataId: string })[]): Outgoing<DebugProtocol.Breakpoint>[] {
    this.verified.data = [];
    return this.verify('data', requests, 'dataId', (dataId, breakpoint) => {
      const address = DATA_ID.exec(dataId)?.groups as VariableAddress | undefined;
      if (!address) return 'This dataId did not come from dataBreakpointInfo.';
      return void this.verified.data.push({ ...breakpoint, ...address });
    });
  }

  /** A filter whose only condition is refused stays off. */
  setFilters(requests: { filterId: Filter; condition?: string }[]): Outgoing<DebugProtocol.Breakpoint>[] {
    const accepted = new Map<Filter, Breakpoint[]>();
    const breakpoints = this.verify('filters', requests, 'filterId', (filter, breakpoint) => {
      if (filter === 'exceptions' && breakpoint.condition) return 'The Exceptions filter takes no condition.';
      return void accepted.set(filter as Filter, [...(accepted.get(filter as Filter) ?? []), breakpoint]);
    });
    const conditional = [...accepted].filter(([, all]) => all.every(({ condition }) => condition));
    this.verified.filters = Object.fromEntries(conditional);
    this.filters = [...accepted.keys()];
    return breakpoints;
  }

  /** `accept` keeps a breakpoint, or gives the reason why it cannot stop. */
  private verify<Field extends string>(
    set: keyof Triggers,
    requests: (WrittenOptions & Record<NoInfer<Field>, string>)[],
    field: Field,
    accept: (target: string, breakpoint: Breakpoint) => string | undefined,
  ): Outgoing<DebugProtocol.Breakpoint>[] {
    const idOf = this.ids.replace(set);
    return requests.map((request) => {
      const target = request[field].trim();
      const id = idOf(target, request);
      const { options, problem } = readOptions(request);
      const message = problem ?? accept(target, { id, ...options });
      return { id, verified: !message, message: message ? this.secrets.mask(message) : undefined };
    });
  }
}

/** Offers a data breakpoint on the variable that a frame shows in the scope with these rows, or else the nearest. */
export function dataBreakpointOn(
  sources: Sources,
  secrets: Secrets,
  frame: Frame,
  name: string,
  rows?: readonly unknown[],
): Outgoing<DebugProtocol.DataBreakpointInfoResponse['body']> {
  const scopes = frame.scopes.filter(({ kind }) => VARIABLE_SCOPES.includes(kind));
  const depth = scopes.findIndex(
    (scope) => (!rows || scope.rows === rows) && scope.rows.some((row) => row.name === name),
  );
  const source = sources.peek(frame.path);
  const isVariable = 'program' in source && source.program.variableNames.includes(name);
  if (!isVariable || (depth < 0 && rows)) {
    return { dataId: null, description: masked`Only a whole Kedi variable can have a data breakpoint.` };
  }
  if (depth < 0)
    return { dataId: null, description: masked`It has no value in this frame; stop where it has one first.` };
  const around = scopes[depth]?.kind === 'globals' ? [] : proceduresAround(source.program, frame.line);
  const procedure = around[depth]?.name ?? '';
  return {
    dataId: `${procedure}:${name}:${frame.path}`,
    description: secrets.mask(procedure ? `${name} in ${procedure}` : name),
    accessTypes: ['write'],
    canPersist: true,
  };
}
