import { extname } from 'node:path';

/** The fields of a launch that choose its adapter. */
export interface Choice {
  type?: string;
  request?: string;
  program?: string;
  module?: unknown;
}

type BuiltIn = 'kedi' | 'debugpy';

const BY_TYPE = new Map<string, BuiltIn>([
  ['kedi', 'kedi'],
  ['debugpy', 'debugpy'],
  ['python', 'debugpy'],
]);

const BY_EXTENSION = new Map<string, BuiltIn>([
  ['.kedi', 'kedi'],
  ['.py', 'debugpy'],
]);

export const extensionOf = (program: string): string => extname(program).toLowerCase();

/** Undefined where the launch is for one of the user's rows. */
export function builtInFor({ type, request, program, module }: Choice): BuiltIn | undefined {
  if (type !== undefined) return BY_TYPE.get(type);
  if (request === 'attach') return 'kedi';
  if (program === undefined) return module === undefined ? 'kedi' : 'debugpy';
  return BY_EXTENSION.get(extensionOf(program));
}
