/** What is compared of a request, as flat named facts that do not depend on its wire format. */
import { IMAGE, SYSTEM } from './cases';
import type { Received } from './proxy';

export type Facts = Record<string, string>;

const CREDENTIAL_HEADER = /^authorization$|key|token|organization|project/;
/** The conversation, the tools and the schema. They are summed up, as each client words them in its own way. */
const SUMMED_UP =
  /^(messages|input|contents|system|instructions|systemInstruction|tools|tool_?choice|toolConfig|response_format|text\.format|output_config\.format|outputConfig\.textFormat|(additionalModelRequestFields\.)?output_config\.format|generationConfig\.response(MimeType|JsonSchema|Schema))\b/i;

function leavesOf(value: unknown, path = ''): string[][] {
  if (value === null) return [];
  if (typeof value !== 'object') return [[path, String(value)]];
  return Object.entries(value).flatMap(([name, each]) => leavesOf(each, path ? `${path}.${name}` : name));
}

export function factsOf({ url, headers, body }: Received): Facts {
  // Google's API takes both spellings of a field and of a level, and its Python client mixes them.
  const isGoogle = url.includes(':generateContent');
  const leaves = leavesOf(JSON.parse(body)).map(([path, value]) => {
    if (!isGoogle) return [path, value];
    const field = path.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    return [field, field.endsWith('thinkingLevel') ? value.toLowerCase() : value];
  });
  const credentials = Object.entries(headers)
    .filter(([name]) => CREDENTIAL_HEADER.test(name))
    // An AWS signature covers the time and the body, so only its key and scope can be the same.
    .map(([name, value]) => [`header ${name}`, String(value).replace(/\/\d{8}(\/.*aws4_request).*/, '$1')]);
  const pathOf = (wanted: (value: string) => boolean) => leaves.find(([, value]) => wanted(value))?.[0];
  const systemPath = pathOf((value) => value.includes(SYSTEM));
  const facts = {
    endpoint: decodeURIComponent(url),
    ...Object.fromEntries(credentials),
    structure: structureOf(leaves),
    tools: pathOf((value) => value === 'look_up')?.replace(/\.\d+/g, ''),
    strict: leaves.some(([path, value]) => path.endsWith('.strict') && value === 'true') ? 'true' : undefined,
    system: /^(messages|input)/.test(systemPath ?? '')
      ? `${leaves.find(([path]) => path.endsWith('.0.role'))![1]} message`
      : systemPath?.split('.')[0],
    // Google takes both alphabets of Base64.
    image: pathOf((value) => value.replaceAll('-', '+').replaceAll('_', '/').includes(IMAGE))?.replace(/\.\d+/g, ''),
    ...Object.fromEntries(leaves.filter(([path]) => !SUMMED_UP.test(path))),
  };
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) as Facts;
}

/** How the answer's schema is given. Only that schema has the field `capital`. */
function structureOf(leaves: string[][]): string | undefined {
  const choice = leaves.filter(([path]) => /^tool_choice|toolChoice|functionCallingConfig/.test(path)).join(' ');
  const forced = /required|any|final_result/i.test(choice) ? ', forced' : '';
  const places = leaves.filter((leaf) => leaf.join().includes('capital')).map(([path]) => path);
  if (places.length === 0) return forced ? 'any tool, forced' : undefined;
  if (places.some((path) => /^(messages|input|system|instructions)/.test(path))) return `in the prompt${forced}`;
  if (!places.every((path) => /^tool(s|Config)/.test(path))) return `JSON Schema${forced}`;
  return (leaves.some(([, value]) => value === 'final_result') ? 'final_result' : 'another tool') + forced;
}
