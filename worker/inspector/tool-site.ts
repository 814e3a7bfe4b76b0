import { Activation, Binding, Scope, type Site } from '../interpreter/scope';
import type { Tool, ToolArguments } from '../models/agent/tool';

/** A frame for a tool that is about to be called: at its definition if it has one, with its arguments as locals. */
export function toolSite(model: Site, name: string, tool?: Tool, given?: ToolArguments): Site {
  const { lane, scope: around } = model;
  const module = lane.run.modules.get(tool?.place?.path ?? '');
  const activation = new Activation(name, module ?? around.activation.module, undefined, model);
  const scope = new Scope(around.chain().at(-1), activation, around.configuration);
  for (const [parameter, value] of given?.values ?? []) scope.variables.set(parameter, new Binding(value));
  return { lane, scope, at: (module && tool?.place) ?? model.at };
}
