/** Expressions: native Python values, and text with its substitutions. */
import type * as tree from '../../../grammar/tree';
import { KediError } from '../../errors';
import type { Eventually } from '../../eventually';
import { drop, Float, PyObject, scalarText, using, type Value } from '../../python';
import { Capture, type Site } from '../state';
import { runFragment } from './python/fragments';
import { lookUp, unknownName } from './variables';

export function evaluate(site: Site, expression: tree.Expression): Eventually<Value> {
  return expression.kind === 'python' ? runFragment(site, expression, 'value') : render(site, expression);
}

export async function render(site: Site, text: tree.Text): Promise<string> {
  let rendered = '';
  for (const segment of text.segments) {
    if (segment.kind === 'literal') rendered += segment.text;
    else rendered += await using(await substitute(site, segment), (found) => textForm(site, found, nativeFormOf(text)));
  }
  return rendered;
}

/** For text that is one name or call, and so may have been meant as the value: the Python that would give that. */
function nativeFormOf({ segments }: tree.Text): string | undefined {
  const only = segments.length === 1 ? segments[0] : undefined;
  if (only?.kind === 'call') return `${only.name}(${only.arguments.length > 0 ? '...' : ''})`;
  return only?.kind === 'name' ? only.name : undefined;
}

/** The value behind a segment, with a hold on it. Does not wait for a capture. */
export async function substitute(site: Site, segment: Exclude<tree.Segment, tree.Literal>): Promise<Value | Capture> {
  switch (segment.kind) {
    case 'name':
      return lookUp(site, segment.name);
    case 'python':
      return runFragment(site, segment, 'value');
    case 'call':
      return call(site, segment);
    case 'reference':
      return substitute(site, segment.value);
    case 'target':
      throw new KediError(
        'ValueError',
        `[${segment.name}] would ask a model for a value, which only a >> prompt can do; write \\[ and \\] for brackets`,
      );
  }
}

async function call(site: Site, { name, arguments: expressions }: tree.Call): Promise<Value> {
  const values: Value[] = [];
  const reads = site.lane.listener?.reads;
  try {
    for (const expression of expressions) {
      reads?.argumentStarted(site);
      values.push(await evaluate(site, expression));
    }
  } catch (error) {
    values.forEach(drop);
    throw error;
  }
  reads?.calling(site, values.length);
  const { activation } = site.scope;
  const procedure = activation.findProcedure(name);
  if (procedure) return site.lane.procedures.call(site, procedure, values);
  values.forEach(drop);
  if (!activation.module.preludeNames.has(name)) throw unknownName('procedure', name, site.scope.visibleNames());
  throw new KediError('KeyError', `'${name}' is Python, not a procedure; call it in backticks, as <\`${name}(...)\`>`);
}

/** What a substitution inserts. Waits for a capture. */
export async function textForm(site: Site, found: Value | Capture, nativeForm = ''): Promise<string> {
  const value = found instanceof Capture ? await found.read(site.lane) : found;
  if (typeof value !== 'object' || (value instanceof Float && value.isPositional)) return value.toString();
  return site.lane.python('textForm', value, nativeForm);
}

/** Python's `str`. */
export function pythonText(site: Site, value: Value): string | Promise<string> {
  return value instanceof PyObject ? site.lane.python('str', value) : scalarText(value);
}
