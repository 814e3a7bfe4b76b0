/** `> use:` of a procedure or a Python function. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { pythonTool, type ToolOptions, type WithFunction } from '../../../models/agent/python-tool';
import { RISKS, type Tool } from '../../../models/agent/tool';
import { PyObject, using, type Value } from '../../../python';
import { contractFor } from '../../core/contracts';
import type { Sections } from '../../core/lanes/sections';
import { nestedAround } from '../../core/lifetimes';
import { TEXT, validatorOf } from '../../core/validation';
import type { Lane, Procedure, Site } from '../../state';

export interface ProgramTool extends Tool {
  /** The validator of a procedure's result, resolved on the lane that asks. */
  resultType?(lane: Lane): Promise<Value>;
}

/** Undefined when the name is neither. */
export async function toolNamed(sections: Sections, site: Site, name: string): Promise<Tool | undefined> {
  const { lane, scope } = site;
  const procedure = scope.activation.findProcedure(name);
  if (procedure) {
    sections.expectsTools = true;
    return procedureTool(site, procedure);
  }
  const value = await objectNamed(site, name);
  if (!value || !(await lane.python('isCallable', value))) return undefined;
  return pythonTool(lane.python.bind(lane), (_, use) => use(value), null, { name });
}

/** The object in a variable, or in a name of the prelude. */
export async function objectNamed({ lane, scope }: Site, name: string): Promise<PyObject | undefined> {
  const { source, preludeNames } = scope.activation.module;
  const value =
    scope.find(name)?.value ??
    (preludeNames.has(name) ? (await lane.python('preludeValue', source.path, name))[0] : null);
  return value instanceof PyObject ? value : undefined;
}

async function procedureTool({ lane }: Site, procedure: Procedure): Promise<Tool> {
  const { node, scope } = procedure;
  const definition = { lane, scope, at: node };
  const nested = nestedAround(procedure);
  nested?.offerAsTool(procedure);
  const types: Value[] = [];
  for (const { type } of node.parameters)
    types.push(await validatorOf(definition, type ? await contractFor(definition, type) : TEXT));
  const place = { path: scope.activation.module.source.path, line: node.line, column: node.column };
  const options = { name: node.name, place, ...optionsOf(node.tool?.fields ?? []) };
  // The tool does not keep the function, which would keep a nested procedure's variables for good.
  const withFunction: WithFunction = async (python, use) =>
    using(await lane.procedures.functionOf(python, procedure), use);
  const tool: ProgramTool = await pythonTool(lane.python.bind(lane), withFunction, types, options);
  tool.resultType = async (asking) => {
    const site = { ...definition, lane: asking };
    return validatorOf(site, node.returns ? await contractFor(site, node.returns) : TEXT);
  };
  tool.reserve = () => {
    nested?.enter(procedure);
    return () => nested?.leave(procedure);
  };
  return scope.activation.module.source.isLibrary ? asBuiltIn(tool) : tool;
}

/** A patch that does not fit is a result, so that it uses up none of the model's corrections. */
function asBuiltIn(tool: Tool): Tool {
  const run: Tool['run'] = (given, python) =>
    tool.run(given, python).catch((error: unknown) => {
      if (!(error instanceof KediError && error.isAny(['PatchConflict']))) throw error;
      return `Patch rejected; no changes made: ${error.message}`;
    });
  return { ...tool, origin: 'builtin', place: undefined, run, runsCode: tool.name === 'execute_code' };
}

function optionsOf(fields: tree.Field[]): ToolOptions {
  const options: ToolOptions = {};
  for (const { name, value, items } of fields) {
    const text = value?.kind === 'raw' ? value.text : '';
    const refuse = (wanted: string): never => {
      throw new KediError('ValueError', `a tool's ${name} must be ${wanted}`);
    };
    if (name === 'name') options.name = /^[\w-]{1,64}$/.test(text) ? text : refuse('letters, digits, _ and -');
    if (name === 'description') options.description = text;
    if (name === 'risk') options.risk = RISKS.find((risk) => risk === text) ?? refuse(`one of ${RISKS.join(', ')}`);
    if (name === 'retries') options.retries = /^\d+$/.test(text) ? Number(text) : refuse('a whole number');
    if (name === 'retry_on') options.retryOn = items?.map((item) => item.text);
  }
  return options;
}
