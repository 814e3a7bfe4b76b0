/** The Kedi that a Python program brings: docstrings, bound files and text. Python knows each by a number. */
import { formatDiagnostics } from '../../../../grammar/diagnostics';
import { type Definition, isSameDocstring } from '../../../../grammar/python-definition';
import type * as tree from '../../../../grammar/tree';
import type { SourceFile } from '../../../protocol/messages';
import { Module } from '../../state';
import { openPythonFile } from '../modules/python-files';
import type { Caller, HostContext } from './context';

/** A query is a procedure in its Python file's module. A whole program gets a new module at each call. */
export type Defined = { module: Module; query: tree.Procedure } | { source: SourceFile };

type Verdict = { number: number } | { report: string; diagnostics: tree.Diagnostic[] };

export const defined: Defined[] = [];

export async function defineQuery(context: HostContext, _: Caller, path: string, given: Definition): Promise<Verdict> {
  const { loader, host, calls } = context;
  const file = await openPythonFile(loader, path);
  const written = file?.source.program.statements.find((node) => node.line >= given.line);
  if (file && written?.kind === 'procedure' && written.name === given.name)
    if (isSameDocstring(written.docstring ?? '', given.docstring)) return add({ module: file, query: written });

  const source = file?.source ?? { path, text: '' };
  const { program, diagnostics } = await calls.arrivals.after(host.parseDefinition(source.text, given));
  if (diagnostics.length > 0) return refusal(context, source, diagnostics);
  const module = new Module({ ...source, program }, loader.modules);
  if (file) loader.modules.set(source.path, file);
  return add({ module, query: program.statements[0] as tree.Procedure });
}

/** `text` is what runs. If the file at `path` holds it, that file is frozen, and its breakpoints apply. */
export async function defineProgram(context: HostContext, _: Caller, path: string, text: string): Promise<Verdict> {
  const { loader, host, calls } = context;
  const file = await loader.loadSource(path);
  const lines = (each: string): string => each.replaceAll('\r\n', '\n');
  if (file.kind === 'loaded' && !file.source.isPython && lines(file.source.text) === lines(text))
    return add({ source: file.source });

  const { program, diagnostics, path: known } = await calls.arrivals.after(host.parseText(text, path));
  const source = { path: known, text, program };
  return diagnostics.length > 0 ? refusal(context, source, diagnostics) : add({ source });
}

function add(program: Defined): Verdict {
  return { number: defined.push(program) - 1 };
}

function refusal(
  { loader }: HostContext,
  { path, text }: Pick<SourceFile, 'path' | 'text'>,
  diagnostics: tree.Diagnostic[],
): Verdict {
  return { report: formatDiagnostics(path, loader.modules.blank(text), diagnostics), diagnostics };
}
