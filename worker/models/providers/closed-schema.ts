/** Which schemas Claude's structured output can hold. Its tools take any. */
import { isRecord } from '../../../base/json';
import type { JsonSchema } from '../request';

/** Anthropic documents 24, but its SDK for JavaScript gives up on structured output past this. */
const MOST_OPTIONAL_FIELDS = 10;
const MOST_UNIONS = 16;

/** False for `Any`, tuples, dicts, recursion, and more optional fields or unions than Claude compiles. */
export function isClosedSchema(root: JsonSchema): boolean {
  const definitions = isRecord(root.$defs) ? root.$defs : {};
  /** For each definition, what one use of it counts. Undefined while it is being read. */
  const uses = new Map<string, { optional: number; unions: number } | undefined>();
  let optional = 0;
  let unions = 0;

  const fitsReference = (reference: string): boolean => {
    if (uses.has(reference)) {
      const use = uses.get(reference);
      optional += use?.optional ?? 0;
      unions += use?.unions ?? 0;
      return use !== undefined;
    }
    uses.set(reference, undefined);
    const before = { optional, unions };
    if (!fits(definitions[reference.replace('#/$defs/', '')])) return false;
    uses.set(reference, { optional: optional - before.optional, unions: unions - before.unions });
    return true;
  };

  const fits = (node: unknown): boolean => {
    if (!isRecord(node) || node.prefixItems || node.additionalProperties || node.patternProperties) return false;
    if (typeof node.$ref === 'string') return fitsReference(node.$ref);
    const members = node.anyOf ?? node.oneOf;
    if (members || Array.isArray(node.type)) unions++;
    if (Array.isArray(members)) return members.every(fits);
    if (node.type === 'array') return fits(node.items);
    if (node.type !== 'object') return node.type !== undefined;
    if (!isRecord(node.properties)) return false;
    const fields = Object.values(node.properties);
    optional += fields.length - (Array.isArray(node.required) ? node.required.length : 0);
    return fields.every(fits);
  };

  return fits(root) && optional <= MOST_OPTIONAL_FIELDS && unions <= MOST_UNIONS;
}
