/**
 * What Kedi has and this debugger refuses. The run fails at each, and `doctor` lists them beforehand. Each entry gives
 * the words for a name that it refuses, and undefined for any other.
 */
import { splitModelId } from './providers';

type Refusal = (name: string) => string | undefined;

const among =
  (names: string[], what: string): Refusal =>
  (name) =>
    names.includes(name) ? `${what} '${name}'` : undefined;

export const refused = {
  agent: among(['claude', 'codex', 'a2a'], 'the outside agent'),
  model: (id) =>
    ['typesafe', 'laya'].includes(splitModelId(id)?.prefix ?? '') ? `the decision model '${id}'` : undefined,
  module: among(['this', 'wordle'], 'the built-in module'),
  langchainSetting: among(
    ['reasoning', 'callbacks', 'rate_limiter', 'configurable_fields', 'configurable_prefix'],
    'the setting',
  ),
} satisfies Record<string, Refusal>;

/** `declared` are the adapters of the packages that the file imports. Each is a program or a class written for Kedi itself. */
export const refusedPackageAdapter = (name: string, declared: string[]): string | undefined =>
  among(declared, "the package's adapter")(name);

export const notSupported = (feature: string): string => `${feature} is not supported by this debugger`;

export const notGenerated = (procedure: string, cacheName: string): string =>
  `${notSupported("generating a '> auto:' body")}; run the program once with Kedi, which writes ${procedure} to ${cacheName}`;
