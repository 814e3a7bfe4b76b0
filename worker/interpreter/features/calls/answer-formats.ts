/** The schema for what a call asks, and the lenient check of its answer. Plain scalars need no Python for either. */
import { isRecord, parseJson } from '../../../../base/json';
import type { Attachment } from '../../../models/media';
import type { AnswerFormat, Verdict } from '../../../models/plan';
import type { JsonSchema } from '../../../models/request';
import { Float, type Value } from '../../../python';
import { validatorOf } from '../../core/validation';
import type { Contract, Site } from '../../state';

export type Gap = [name: string, contract: Contract];

export const WRAPPER = 'response';
const SCALAR_TYPES: Record<string, string> = { str: 'string', int: 'integer', float: 'number', bool: 'boolean' };

export const TEXT_FORMAT: AnswerFormat = { judge: (text) => ({ values: [text] }) };

export async function templateFormat(site: Site, gaps: Gap[], description: string): Promise<AnswerFormat> {
  const format = await objectFormat(site, gaps);
  return description ? { ...format, schema: { ...format.schema, description } } : format;
}

/** The type itself where it is an object, and otherwise an object that wraps it. */
export async function valueFormat(site: Site, contract: Contract): Promise<AnswerFormat> {
  if (scalarOf(contract) === 'string') return TEXT_FORMAT;
  if (!contract.exact) {
    const validator = await validatorOf(site, contract);
    const schema = JSON.parse(await site.lane.python('schemaOf', validator)) as JsonSchema;
    if (schema.type === 'object')
      return {
        schema,
        judge: (text, media = []) => site.lane.python('judgeAnswer', validator, text, null, JSON.stringify(media)),
      };
  }
  return objectFormat(site, [[WRAPPER, contract]]);
}

async function objectFormat(site: Site, gaps: Gap[]): Promise<AnswerFormat> {
  const names = gaps.map(([name]) => name);
  const judgeInPython = async (text: string, media: Attachment[] = []): Promise<Verdict> =>
    site.lane.python('judgeAnswer', (await answerType(site, gaps))[0], text, names, JSON.stringify(media));
  const scalars = gaps.map(([name, contract]) => [name, scalarOf(contract)] as const);
  if (scalars.some(([, type]) => !type))
    return {
      schema: JSON.parse((await answerType(site, gaps))[1]) as JsonSchema,
      judge: judgeInPython,
    };
  return {
    schema: {
      type: 'object',
      properties: Object.fromEntries(scalars.map(([name, type]) => [name, { type }])),
      required: names,
    },
    judge: (text) => judgeScalars(scalars, text) ?? judgeInPython(text),
  };
}

function scalarOf({ exact }: Contract): string | undefined {
  return exact?.length === 1 ? SCALAR_TYPES[exact[0] as string] : undefined;
}

/** Undefined where a value might yet be converted, as "13" is for an `int`, which Pydantic decides. */
function judgeScalars(scalars: (readonly [string, string | undefined])[], text: string): Verdict | undefined {
  const answer = parseJson(text);
  if (answer === undefined) return { problems: ['The answer is not JSON'] };
  if (!isRecord(answer)) return { problems: ['The answer is not a JSON object'] };
  const values: Value[] = [];
  const problems: string[] = [];
  for (const [name, type] of scalars) {
    const value = Object.hasOwn(answer, name) ? answer[name] : undefined;
    if (value === undefined) problems.push(`${name}: Field required`);
    else if (type === 'number' && typeof value === 'number') values.push(new Float(value));
    else if (type === 'integer' ? Number.isSafeInteger(value) : typeof value === type)
      values.push(typeof value === 'number' ? value + 0 : (value as Value));
    else if (type === 'string') problems.push(`${name}: Input should be a valid string`);
    else return undefined;
  }
  return problems.length > 0 ? { problems } : { values };
}

/** By statement, so that a loop builds its validator once. */
const answerTypes = new WeakMap<object, { gaps: Gap[]; type: Promise<[Value, string]> }>();

async function answerType(site: Site, gaps: Gap[]): Promise<[validator: Value, schema: string]> {
  const known = answerTypes.get(site.at);
  if (known?.gaps.every(([, contract], at) => contract === gaps[at]?.[1])) return known.type;
  const fields: [string, Value][] = [];
  for (const [name, contract] of gaps) fields.push([name, await validatorOf(site, contract)]);
  const type = site.lane.python('answerType', fields);
  answerTypes.set(site.at, { gaps, type });
  return type;
}
