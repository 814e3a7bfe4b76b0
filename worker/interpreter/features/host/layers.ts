/** The options of the Python API, from `kedi/layers.py` to the scope of a call. */
import { MODEL_VARIABLES } from '../../../../base/providers';
import { KediError } from '../../../errors';
import {
  Activation,
  type Entry,
  INITIAL_CONFIGURATION,
  PROGRAM_FRAME,
  type Module,
  ROOT_POSITION,
  Scope,
  type Site,
} from '../../state';
import { addLayer, applyLayer, layerNumbered, type SentLayer } from '../directives/layers';
import type { Caller, HostContext } from './context';

export function defineLayer(
  context: HostContext,
  { lane }: Caller,
  sent: SentLayer & { areDefaults?: true },
): Promise<number> {
  const [program] = context.loader.modules.values();
  const activation = new Activation(PROGRAM_FRAME, program as Module, undefined, undefined);
  const site = { lane, scope: new Scope(undefined, activation, INITIAL_CONFIGURATION), at: ROOT_POSITION };
  const directives = [...(sent.areDefaults ? selectedByEnvironment(context, sent) : []), ...sent.directives];
  return addLayer(context.directives, site, { ...sent, directives }).finally(context.host.secretsMasked);
}

/** What the launch has read stays as the launch decided. The program may have set more since. */
function selectedByEnvironment({ calls }: HostContext, { directives }: SentLayer): SentLayer['directives'] {
  const { KEDI_AGENT: agent, KEDI_ADAPTER: adapter } = process.env;
  const changed = (name: string): string | undefined =>
    process.env[name] === calls.request.env[name] ? undefined : process.env[name];
  const selects = directives.some(({ word }) => word === 'adapter' || word === 'agent');
  if (!selects && agent && adapter) throw new KediError('ValueError', 'set KEDI_AGENT or KEDI_ADAPTER, not both');
  const words = { model: changed(MODEL_VARIABLES[0]), ...(!selects && { agent, adapter: changed('KEDI_ADAPTER') }) };
  return Object.entries(words).flatMap(([word, value]) => (value ? { word, value: JSON.stringify(value) } : []));
}

/** Configures the outermost scope of a call. `numbers` are those of its layers, with spaces between them. */
export async function applyLayers({ directives }: HostContext, site: Site, numbers: string): Promise<void> {
  if (numbers === '') return;
  const { scope } = site;
  for (const number of numbers.split(' ')) {
    const layer = layerNumbered(site, Number(number));
    scope.configuration = await applyLayer(directives, site, layer, scope.configuration);
    for (const each of layer.directives)
      if (each.word === 'budget') await directives.apply(site, each, scope.configuration);
    if (layer.isConversation) (scope.activation.entry as Entry).conversationOwner = layer;
  }
}

export async function mask({ directives, host }: HostContext, _: Caller, named: [string, string][]): Promise<null> {
  for (const [name, value] of named) directives.addSecrets({ [name]: value });
  await host.secretsMasked();
  return null;
}

export function note({ calls }: HostContext, _: Caller, text: string): null {
  calls.note(text);
  return null;
}
