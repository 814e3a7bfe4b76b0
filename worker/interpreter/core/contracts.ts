/** Resolves annotations to contracts. */
import { memoized } from '../../../base/maps';
import type { Annotation, Python, TypeArgument } from '../../../grammar/tree';
import { KediError } from '../../errors';
import type { Contract, Module, Site } from '../state';
import { runFragment } from './python/fragments';

const EXACT_NAMES = new Set(['int', 'float', 'str', 'bool', 'None', 'Any']);
const REFUSED_NAMES = new Set(['Tuple', 'Sequence', 'Mapping', 'Iterable', 'object', 'bytearray', 'slice', 'range']);

interface Spelling {
  python: Python;
  /** The bare names in it. */
  names: string[];
  /** It holds Python, which may mean something else each time. */
  isComputed: boolean;
  /** The last contract, with what the program had bound those names to. */
  last?: { meanings: unknown[]; contract: Contract };
}

/** Contracts whose names the program has left alone, so that a long file asks once for `list[int]`. */
const commonIn = memoized<Module, Map<string, Contract>>(() => new Map());

/** Resolves an annotation where `site` stands. */
export function contractFor(site: Site, annotation: Annotation): Contract | Promise<Contract> {
  const spelling = spellingOf(annotation);
  const meanings = spelling.names.map((name) => meaningOf(site, name));
  const { last } = spelling;
  if (last?.meanings.every((meaning, at) => meaning === meanings[at])) return last.contract;
  return resolve(site, annotation, spelling, meanings);
}

async function resolve(site: Site, annotation: Annotation, spelling: Spelling, meanings: unknown[]): Promise<Contract> {
  const { names, python, isComputed } = spelling;
  const refused = names.find((name, at) => REFUSED_NAMES.has(name) && meanings[at] === undefined);
  if (refused) {
    throw new KediError('TypeError', `'${refused}' cannot be written bare in an annotation; put the type in backticks`);
  }
  const isCommon = !isComputed && meanings.every((meaning) => meaning === undefined);
  const known = commonIn(site.scope.activation.module);
  const written = python.source;
  let contract = isCommon ? known.get(written) : undefined;
  if (isCommon && isExact(annotation)) contract ??= { written, exact: names };
  contract ??= {
    written,
    validator: await Promise.resolve(runFragment(site, python, 'contract')).catch(asUnknownType),
  };
  if (isCommon) known.set(written, contract);
  if (!isComputed) spelling.last = { meanings, contract };
  return contract;
}

function asUnknownType(error: unknown): never {
  const isUnknown = error instanceof KediError && error.type === 'NameError';
  throw isUnknown ? new KediError('TypeError', `unknown type: ${error.message}`) : error;
}

/** Undefined for a name that still has its built-in meaning. */
function meaningOf({ scope }: Site, name: string): unknown {
  const binding = scope.find(name);
  if (binding) return binding.peek;
  const { activation } = scope;
  return activation.findType(name) ?? (activation.module.preludeNames.has(name) ? activation.module : undefined);
}

function isExact(annotation: Annotation): boolean {
  if (annotation.kind === 'union') return annotation.members.every(isExact);
  return annotation.kind === 'typeName' && !annotation.arguments && EXACT_NAMES.has(annotation.name);
}

const spellingOf = memoized((annotation: Annotation): Spelling => {
  const { line, column } = annotation;
  const spelling: Spelling = {
    python: { kind: 'python', form: 'inline', source: annotationText(annotation), line, column, sourceLine: line },
    names: [],
    isComputed: false,
  };
  const visit = (part: TypeArgument): void => {
    if (part.kind === 'python') spelling.isComputed = true;
    if (part.kind === 'union') part.members.forEach(visit);
    if (part.kind !== 'typeName') return;
    spelling.names.push(part.name);
    part.arguments?.forEach(visit);
  };
  visit(annotation);
  return spelling;
});

/** The annotation as a Python expression. */
export function annotationText(part: TypeArgument): string {
  if (part.kind === 'union') return part.members.map(annotationText).join(' | ');
  if (part.kind !== 'typeName') return part.source.trim();
  const inner = part.arguments?.map(annotationText).join(', ');
  if (inner === undefined) return part.name;
  return part.name === 'Annotated' && part.arguments?.length === 1 ? inner : `${part.name}[${inner}]`;
}
