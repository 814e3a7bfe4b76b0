/** `> optimize:`, which is a prompt with the text that an optimizer stored for it put first. */
import { readFile } from 'node:fs/promises';
import * as z from 'zod/mini';
import { memoized } from '../../../../base/maps';
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Executor, Outcome } from '../../core/executor';
import type { Module, Site } from '../../state';

const storedSchema = z.record(z.string(), z.record(z.string(), z.string()));

/** By procedure, the text for each span. */
type Stored = Map<string, Map<string, string>>;

const storedFor = memoized(({ source }: Module) => readStored(`${source.path}.optimized.json`));

export async function executeOptimize(
  { lane, scope }: Site,
  { name, prompt }: tree.Optimize,
  executor: Executor,
): Promise<Outcome> {
  const { module, name: procedure } = scope.activation;
  const prefix = (await storedFor(module)).get(procedure)?.get(name);
  if (!prefix) return executor.block(lane, scope, [prompt]);
  const segments: tree.Segment[] = [{ kind: 'literal', text: `${prefix}\n\n` }, ...prompt.text.segments];
  return executor.block(lane, scope, [{ ...prompt, text: { ...prompt.text, segments } }]);
}

async function readStored(path: string): Promise<Stored> {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return new Map();
    throw new KediError('ValueError', `${path} cannot be read as JSON: ${(error as Error).message}`);
  }
  const { data } = storedSchema.safeParse(json);
  if (!data) throw new KediError('ValueError', `${path} must have the form {"procedure": {"span": "text"}}`);
  return new Map(Object.entries(data).map(([procedure, spans]) => [procedure, new Map(Object.entries(spans))]));
}
