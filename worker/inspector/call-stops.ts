/** The stops within a model call: at its boundaries, and before each of its tools. */
import { andThen } from '../eventually';
import { Binding } from '../interpreter/state/binding';
import type { Site, Suspension } from '../interpreter/state/lane';
import { Activation, Scope } from '../interpreter/state/scope';
import type { Tool, ToolArguments } from '../models/agent/tool';
import type { ModelCall } from '../models/call';
import type { Json } from '../models/request';
import type { ToolCallRecord } from '../protocol/calls';
import type { ModelBoundary } from '../protocol/messages';
import type { Breakpoints } from './breakpoints/breakpoints';
import { type ModelScopes, modelScopes } from './snapshots/model-scopes';
import type { Cause } from './stopped-lane';

export interface CallStopHost {
  readonly breakpoints: Breakpoints;
  isPausing(lane: number): boolean;
  stop(site: Site, cause: Cause, ownScopes?: ModelScopes): Promise<void>;
}

export class CallStops {
  /** By lane id. The scopes of a lane's latest call stay in view until its next. */
  private readonly latest = new Map<number, { call: ModelCall; boundary: ModelBoundary }>();

  constructor(private readonly host: CallStopHost) {}

  callOf(lane: number): ModelCall | undefined {
    return this.latest.get(lane)?.call;
  }

  scopesOf(lane: number): ModelScopes {
    const latest = this.latest.get(lane);
    return latest ? modelScopes(latest.call, latest.boundary) : {};
  }

  forget(lane: number): void {
    this.latest.delete(lane);
  }

  atBoundary(site: Site, boundary: ModelBoundary, call: ModelCall): Suspension {
    const { host } = this;
    // A rejected answer's own call is still under way; any other that is must be an outer one.
    if (host.breakpoints.onlyObserves(site.lane, Number(boundary === 'model_rejected'))) return undefined;
    this.latest.set(site.lane.id, { call, boundary });
    return andThen(host.breakpoints.passes(boundary, site), (passes) => {
      if (!passes && !host.isPausing(site.lane.id)) return undefined;
      return host.stop(site, { reason: passes ? 'breakpoint' : 'pause', boundary, call: call.record.id });
    }) as Suspension;
  }

  beforeTool(site: Site, call: ToolCallRecord, tool?: Tool, given?: ToolArguments): Suspension {
    const { host } = this;
    if (!host.breakpoints.filters.includes('tool_call')) return undefined;
    const scopes = { tool_call: { name: call.name, arguments: call.arguments as Json, risk: tool?.risk, id: call.id } };
    const frame = toolSite(site, call.name, tool, given);
    return andThen(host.breakpoints.passes('tool_call', frame, scopes), (passes) =>
      passes ? host.stop(frame, { reason: 'breakpoint', boundary: 'tool_call' }, scopes) : undefined,
    ) as Suspension;
  }
}

/** A frame for a tool that is about to be called: at its definition if it has one, with its arguments as locals. */
function toolSite(model: Site, name: string, tool?: Tool, given?: ToolArguments): Site {
  const { lane, scope: around } = model;
  const module = around.modules.get(tool?.place?.path ?? '');
  const activation = new Activation(name, module ?? around.activation.module, undefined, model);
  const scope = new Scope(around.chain().at(-1), activation, around.configuration);
  for (const [parameter, value] of given?.values ?? []) scope.variables.set(parameter, new Binding(value));
  return { lane, scope, at: (module && tool?.place) ?? model.at };
}
