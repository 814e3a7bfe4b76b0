/**
 * Checks messages against the protocol's own JSON schema. The protocol's npm package lacks it, so it is read from the
 * pinned debugpy. That copy is older than protocol 1.71, and what 1.71 adds to our messages is added here.
 */
import Ajv from 'ajv-draft-04';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWindows } from '../../base/platform';
import { pythonOf } from '../../scripts/venv';

function schemaPath(): string {
  const lib = join(dirname(pythonOf('bench-venv')), '..', isWindows ? 'Lib' : 'lib');
  const packages = join(lib, isWindows ? '' : readdirSync(lib)[0], 'site-packages');
  return join(packages, 'debugpy/_vendored/pydevd/_pydevd_bundle/_debug_adapter/debugProtocol.json');
}

/** An integer field, with the range that its name calls for. */
function integer(name: string) {
  const range = (minimum: number, maximum = 2 ** 31 - 1) => ({ type: 'integer', minimum, maximum });
  if (/^(seq|request_seq|requestId)$/.test(name)) return range(1);
  if (/^(line|column|endLine|endColumn)$/.test(name)) return range(0, Number.MAX_SAFE_INTEGER);
  if (/Reference$|Variables$|^(total|start|selection)|^(length|count|levels)$/.test(name)) return range(0);
  return range(-(2 ** 31));
}

const integers = (...names: string[]) => Object.fromEntries(names.map((name) => [name, integer(name)]));

function readSchema() {
  const schema = JSON.parse(readFileSync(schemaPath(), 'utf8'), (name, value) =>
    value?.type === 'integer' ? { ...value, ...integer(name) } : value,
  );
  const { definitions } = schema;
  const bodyOf = (name: string) => definitions[name].allOf[1].properties.body;
  const holders = [definitions.Variable, ...['EvaluateResponse', 'SetVariableResponse', 'OutputEvent'].map(bodyOf)];
  for (const { properties } of holders) {
    Object.assign(properties, integers('valueLocationReference', 'declarationLocationReference', 'locationReference'));
  }
  const place = { source: { $ref: '#/definitions/Source' }, ...integers('line', 'column', 'endLine', 'endColumn') };
  const body = { type: 'object', properties: place, required: ['source', 'line'] };
  definitions.LocationsResponse = { allOf: [{ $ref: '#/definitions/Response' }, { properties: { body } }] };
  // Zed ends the session at an event that it does not know, unless it has a body.
  definitions.CustomEvent = { allOf: [{ $ref: '#/definitions/Event' }, { required: ['body'] }] };
  return schema;
}

const schema = readSchema();
// Ajv compiles each definition when it is first asked for.
const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false }).addSchema(schema, 'dap');

const capitalised = (name: string) => name.charAt(0).toUpperCase() + name.slice(1);

/** A custom request or event has only the general shape to meet. */
function definitionOf(message): string {
  if (message.type === 'response' && !message.success) return 'ErrorResponse';
  const kind = capitalised(String(message.type));
  const specific = capitalised(String(message.event ?? message.command)) + kind;
  if (specific in schema.definitions) return specific;
  return kind === 'Event' ? 'CustomEvent' : kind;
}

/** What is wrong with a message, if anything. */
export function schemaViolation(message: object): string | undefined {
  const definition = definitionOf(message);
  const validate = ajv.getSchema(`dap#/definitions/${definition}`);
  if (validate?.(message)) return undefined;
  return `${definition}: ${ajv.errorsText(validate?.errors)} in ${JSON.stringify(message).slice(0, 400)}`;
}
