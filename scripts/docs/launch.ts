/** The fields of a launch and of an attach, for the manual and for Zed. */
import { jsonSchemaOf } from '../../src/launch/schema';
import { code, list } from './markdown';

interface Property {
  type?: string;
  anyOf?: Property[];
  default?: unknown;
  description?: string;
}

const propertiesOf = (request: 'launch' | 'attach'): Record<string, Property> =>
  jsonSchemaOf(request).properties as Record<string, Property>;

const typeOf = ({ type, anyOf = [] }: Property): string => type ?? anyOf.map(typeOf).join(' or ');

/** A default shows the type too. */
export function fieldsOf(request: 'launch' | 'attach'): string {
  return list(
    Object.entries(propertiesOf(request)).map(([name, property]) => {
      const kind = property.default === undefined ? typeOf(property) : code(JSON.stringify(property.default));
      return `${code(name)} (${kind}): ${property.description}`;
    }),
  );
}

/** The fields of a `.zed/debug.json` entry. Zed adds its own, and one of those is `adapter`. */
export function zedSchema(): string {
  const { adapter, ...fields } = propertiesOf('launch');
  return JSON.stringify({
    type: 'object',
    required: ['request'],
    properties: {
      request: { type: 'string', enum: ['launch'], description: 'From Zed, a Kedi program can only be launched.' },
      ...fields,
      cwd: { ...fields.cwd, description: "The working directory. The default is the worktree's root." },
      kediAdapter: adapter,
    },
  });
}
