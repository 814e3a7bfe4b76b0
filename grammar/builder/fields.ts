/** Builds the indented `name: value` blocks and lists of directives. */
import { nearestName } from '../../base/nearest-name';
import { listFields } from '../lexer/directive-syntax';
import type { Line } from '../outline';
import { quote } from '../reporter';
import type { Field, Identifier, Raw, Setting } from '../tree';
import { collect, type Context } from './context';

const settingKeys = `temperature top_p max_tokens seed presence_penalty frequency_penalty stop_sequences logit_bias
  timeout extra_headers extra_body service_tier thinking response_cache response_cache_ttl tool_choice
  parallel_tool_calls request_retries context_limit tool_reason media_limit voice decision_boolean_threshold
  decision_tool_call_threshold typesafe_threshold api_key base_url organization max_retries stop reasoning
  reasoning_effort model_kwargs metadata tags callbacks rate_limiter streaming stream_usage disable_streaming
  configurable_fields configurable_prefix cwd env sandbox approval_policy config model_provider personality summary
  tools allowed_tools disallowed_tools permission_mode max_turns max_budget_usd fallback_model`.split(/\s+/);

/** The fields of other directives are checked when they run. */
const knownFields = new Map([
  ['settings', settingKeys],
  ['tool', ['name', 'description', 'risk', 'retries', 'retry_on']],
  ['budget', ['request_limit', 'tool_attempt_limit']],
]);

/** How many levels of fields may stand under a field. */
const nestings = new Map([
  ['agent', 1],
  ['package', 2],
]);

export function buildFields(context: Context, header: Line): Field[] {
  const word = header.word ?? '';
  const fields = collect(context.block(header), (line) => buildField(context, line, word, nestings.get(word) ?? 0));
  if (word === 'tool' || word === 'budget') context.distinct(fields, 'field');
  return fields;
}

function buildField(context: Context, line: Line, word: string, nesting: number): Field | undefined {
  if (line.form.kind !== 'field') return undefined;
  const { name: field, value } = line.form;
  const known = knownFields.get(word);
  if (known && !known.includes(field.name)) {
    const meant = nearestName(field.name, known);
    const hint = meant ? `Did you mean '${meant}'?` : `It takes ${known.join(', ')}.`;
    return context.refuse(field, `'> ${word}:' has no field ${quote(field.name)}.`, hint);
  }
  if (value) {
    checkValue(context, word, field, value);
    return { ...field, value };
  }
  if (line.children.length > 0 && listFields.get(field.name) === word) {
    return { ...field, items: buildItems(context, line, word) };
  }
  if (line.children.length > 0 && nesting > 0) {
    return { ...field, fields: collect(line.children, (child) => buildField(context, child, word, nesting - 1)) };
  }
  const hint = listFields.get(field.name) === word ? 'List its entries on indented lines below.' : line.usage;
  return context.refuse(field, `The field ${quote(field.name)} has no value.`, hint);
}

function checkValue(context: Context, word: string, field: Identifier, value: Setting): void {
  if (word === 'budget' && !(value.kind === 'raw' && /^\d+$/.test(value.text))) {
    context.refuse(value, 'A budget limit must be a whole number, 0 or more.', `Write '${field.name}: 10'.`);
  } else if (word === 'hooks' && value.kind === 'raw') {
    context.refuse(value, 'A hook must be Python in backticks.', "Write 'event: `handler`'.");
  } else if (word !== 'codemode' && listFields.get(field.name) === word) {
    context.refuse(value, `'${field.name}' takes a list.`, 'Put each entry on an indented line below.');
  }
}

function buildItems(context: Context, field: Line, word: string): Raw[] {
  return collect(field.children, (line) => {
    if (line.form.kind !== 'item' || line.form.value.kind !== 'raw') return undefined;
    const item = line.form.value;
    if (word === 'tool') context.name(item, line);
    if (word === 'codemode' && /[ \t]/.test(item.text))
      context.refuse(item, 'Expected one tool name here.', line.usage);
    return item;
  });
}

/** The entries of a directive's indented list. */
export function buildList(context: Context, header: Line): Setting[] {
  return collect(context.block(header), ({ form }) => (form.kind === 'item' ? form.value : undefined));
}

export function buildNames(context: Context, header: Line, values = buildList(context, header)): Identifier[] {
  return values.flatMap((value) => context.name(value, header) ?? []);
}
