/** A procedure or a Python function as a tool. */
import type { Value } from '../../python/values';
import type { JsonSchema } from '../request';
import type { AskPython, Tool } from './tool';

export type ToolOptions = Partial<Pick<Tool, 'name' | 'description' | 'risk' | 'retries' | 'retryOn' | 'place'>>;

/** Calls `use` with the tool's Python function, which is held only for that time. */
export type WithFunction = <Result>(python: AskPython, use: (callable: Value) => Promise<Result>) => Promise<Result>;

interface Facts {
  parameters: JsonSchema & { properties: Record<string, JsonSchema> };
  docstring: string;
  returns: string;
  options: ToolOptions & Partial<Pick<Tool, 'origin'>>;
}

/** `parameterTypes` are a procedure's validators; a Python function has annotations of its own. */
export async function pythonTool(
  python: AskPython,
  withFunction: WithFunction,
  parameterTypes: Value[] | null,
  given: ToolOptions & { name: string },
): Promise<Tool> {
  const [signature, json] = await withFunction(python, (callable) => python('describeTool', callable, parameterTypes));
  const { parameters, docstring, returns, options } = JSON.parse(json) as Facts;
  const { summary, notes } = readDocstring(docstring);
  for (const [name, note] of notes) {
    if (Object.hasOwn(parameters.properties, name)) (parameters.properties[name] as JsonSchema).description ??= note;
  }
  delete parameters.title;
  return {
    description: [summary, returns && `Returns ${returns}.`].filter(Boolean).join('\n\n'),
    parameters,
    risk: 'mutating',
    origin: 'kedi',
    isReplayable: true,
    signature,
    ...given,
    ...options,
    check: async (text, ask) => {
      const outcome = await ask('checkArguments', signature, text);
      return 'problems' in outcome ? outcome : { values: outcome.arguments };
    },
    run: ({ text }, ask) => withFunction(ask, (callable) => ask('runTool', callable, signature, text)),
  };
}

/** Takes the notes on parameters out of a docstring, in Google's or Sphinx's style, and drops what it returns. */
function readDocstring(docstring: string): { summary: string; notes: Map<string, string> } {
  const kept: string[] = [];
  const notes = new Map<string, string>();
  /** The section being read, whose lines are indented past `width`. */
  let section: { width: number; holdsParameters: boolean } | undefined;
  let entry: { name: string; width: number } | undefined;
  for (const line of docstring.split('\n')) {
    const text = line.trim();
    const width = line.search(/\S|$/);
    if (section && (text === '' || width > section.width)) {
      const [, name, note = ''] = (section.holdsParameters && /^(\w+)\s*(?:\(.*?\))?:\s*(.*)/.exec(text)) || [];
      if (name && width <= (entry?.width ?? width)) notes.set((entry = { name, width }).name, note);
      else if (entry && text) notes.set(entry.name, `${notes.get(entry.name)} ${text}`.trim());
      continue;
    }
    section = entry = undefined;
    const [, name, note = ''] = /^:param\s+(?:\S+\s+)?(\w+):\s*(.*)/.exec(text) ?? [];
    if (name) notes.set((entry = { name, width }).name, note);
    const holdsParameters = /^(?:Args|Arguments|Parameters):$/.test(text);
    if (name || holdsParameters || /^(?:Returns?:|:(?:returns?|rtype|type \w+):)/.test(text))
      section = { width, holdsParameters };
    else kept.push(line);
  }
  return { summary: kept.join('\n').trim(), notes };
}
