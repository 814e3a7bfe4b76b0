/** The options of the Python API. Each `configure`, `context`, decorator or `Capability` is a layer of directives. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { pythonTool } from '../../../models/agent/python-tool';
import type { Callback, PyObject } from '../../../python';
import { type Configuration, INITIAL_CONFIGURATION, type Site } from '../../state';
import type { DirectiveContext } from './values';

/** Data as JSON text, or a handler. */
type SentValue = string | PyObject;

/** As `kedi/layers.py` sends it. */
export interface SentLayer {
  directives: { word: string; value?: SentValue; fields?: [name: string, value: SentValue][] }[];
  forgetsModel?: true;
  isConversation?: true;
  capability?: {
    identity: string;
    name: string;
    description: string;
    isDeferred: boolean;
    tools: [name: string, callable: PyObject][];
    children: number[];
  };
}

export interface Layer extends Omit<SentLayer, 'directives'> {
  directives: tree.Directive[];
  /** What it has made of each record, so that a call under known options asks Python nothing. */
  results: WeakMap<Configuration, Configuration>;
  use?: CapabilityUse;
}

type CapabilityUse = Configuration['capabilities'][number];

const NOWHERE = { line: 0, column: 0 };

/** A layer lasts as long as a callback does: until Python lets go of its number. */
const layers = new WeakMap<Callback, Layer>();
/** Capabilities are compared by their nodes. */
const nodes = new Map<string, tree.Profile>();

/** Checks it, which masks its keys, and gives its number. */
export async function addLayer(context: DirectiveContext, site: Site, sent: SentLayer): Promise<number> {
  const layer: Layer = { ...sent, directives: sent.directives.map(directiveOf), results: new WeakMap() };
  try {
    await applyLayer(context, site, layer, INITIAL_CONFIGURATION);
  } catch (error) {
    if (error instanceof KediError)
      error.message = error.message
        .replace(/^> (\w+):/, '$1=')
        .replace(', in backticks', '')
        .replace('this > mcp: block', 'this McpServerSpec');
    throw error;
  }
  const callback: Callback = { call: () => Promise.resolve(null) };
  layers.set(callback, layer);
  return site.lane.bridge.addCallback(callback);
}

export function layerNumbered({ lane }: Site, number: number): Layer {
  return layers.get(lane.bridge.callbackNumbered(number) as Callback) as Layer;
}

/** Leaves out a budget, which belongs to a scope. */
export async function applyLayer(
  context: DirectiveContext,
  site: Site,
  layer: Layer,
  before: Configuration,
): Promise<Configuration> {
  let after = layer.results.get(before);
  if (after) return after;
  after = layer.forgetsModel ? { ...before, model: undefined } : before;
  for (const directive of layer.directives)
    if (directive.word !== 'budget') after = await context.apply(site, directive, after);
  layer.results.set(before, after);
  return after;
}

/** What `> use:` adds for a `Capability`. Its tools are described only now, when their annotations can be read. */
export async function capabilityIn(context: DirectiveContext, site: Site, number: number): Promise<CapabilityUse> {
  const layer = layerNumbered(site, number);
  if (layer.use) return layer.use;
  const { identity, name, description, isDeferred, tools, children } = layer.capability as NonNullable<
    Layer['capability']
  >;
  const python = site.lane.python.bind(site.lane);
  const members: { tools: Configuration['tools'][number][]; capabilities: CapabilityUse[] } = {
    tools: [],
    capabilities: [],
  };
  for (const [name, callable] of tools)
    members.tools.push(await pythonTool(python, (_, use) => use(callable), null, { name }));
  for (const child of children) members.capabilities.push(await capabilityIn(context, site, child));
  const own = await applyLayer(context, site, layer, INITIAL_CONFIGURATION);
  const requires = [...own.requires, ...members.capabilities.flatMap(({ bundle }) => bundle.requires)];
  const key = JSON.stringify([identity, name, description]);
  const node = nodes.get(key) ?? { ...NOWHERE, kind: 'capability', name, docstring: description, members: [] };
  nodes.set(key, node);
  return (layer.use = { node, bundle: { ...own, ...members, requires, isDeferred }, guides: true });
}

function directiveOf({ word, value, fields = [] }: SentLayer['directives'][number]): tree.Directive {
  const given = (sent: SentValue): tree.Given => ({
    ...NOWHERE,
    kind: 'given',
    value: typeof sent === 'string' ? (JSON.parse(sent) as unknown) : sent,
  });
  const start = { ...NOWHERE, kind: 'directive' } as const;
  const setting = value === undefined ? undefined : given(value);
  if (word === 'instructions')
    return {
      ...start,
      word,
      text: { ...NOWHERE, kind: 'text', segments: [{ kind: 'literal', text: setting?.value as string }] },
    };
  if (word === 'requires')
    return { ...start, word, names: (setting?.value as string[]).map((name) => ({ ...NOWHERE, name })) };
  return {
    ...start,
    word: word as tree.BlockWord,
    value: setting,
    fields: fields.map(([name, sent]) => ({ ...NOWHERE, name, value: given(sent) })),
  };
}
