/** An answer to fill in: the schema's fields, each with an empty value of its type. */
import type { CallDetails } from '../../worker/protocol/call-feed';

interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  prefixItems?: Schema[];
  items?: Schema;
}

const EMPTY = new Map<unknown, unknown>([
  ['string', ''],
  ['integer', 0],
  ['number', 0],
  ['boolean', false],
]);
/** Types that share their parts can unfold to any size. */
const MOST_VALUES = 500;

/** Empty for a call that takes plain text. */
export function answerShape({ kind, schema: text }: Pick<CallDetails, 'kind' | 'schema'>): string {
  try {
    const root = JSON.parse(text ?? '') as Schema;
    const { response, ...others } = root.properties ?? {};
    // The model gives a lone value inside an object, and the user gives it alone.
    const isWrapped = kind !== 'template' && response && Object.keys(others).length === 0;
    return JSON.stringify(shapeOf(isWrapped ? response : root, root) ?? null, undefined, 2);
  } catch {
    // There is no schema, or masking or cutting has left it no longer JSON.
    return '';
  }
}

function shapeOf(start: Schema, { $defs = {} }: Schema): unknown {
  let left = MOST_VALUES;
  /** Undefined where a type would hold itself. */
  const visit = (schema: Schema, within: string[]): unknown => {
    const { $ref, properties = {}, prefixItems, items } = schema;
    if (left-- <= 0) return undefined;
    if ($ref !== undefined) {
      const target = $defs[$ref.slice($ref.lastIndexOf('/') + 1)];
      return target && !within.includes($ref) ? visit(target, [...within, $ref]) : undefined;
    }
    if ('const' in schema) return schema.const;
    if (schema.enum) return schema.enum[0];
    const [option] = (schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []).filter(({ type }) => type !== 'null');
    if (option) return visit(option, within);
    const type = [schema.type].flat().find((each) => each !== 'null');
    if (type === 'array') {
      return (prefixItems ?? (items ? [items] : []))
        .map((item) => visit(item, within))
        .filter((item) => item !== undefined);
    }
    if (type !== 'object') return EMPTY.get(type) ?? null;
    return Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, visit(field, within) ?? null]));
  };
  return visit(start, []);
}
