import { calls, FENCE } from '../support';

export const FIRST = 'tool_call_result_1';
export const read = (given = {}) => calls('read_artifact', { ref_id: FIRST, ...given });

/** `log` gives 400,000 characters in lines of 20, and `rows` a list of 6,000 records. */
export const TOOLS = [
  FENCE,
  'import kedi',
  'from datetime import timedelta',
  'def log() -> str:',
  '    return "".join(f"{n:05} " + ("disk failures" if n == 12345 else "all is well..") + "\\n" for n in range(20000))',
  'def rows() -> list:',
  '    return [{"id": 2**60 + n, "team": f"t{n % 3}", "a/b": n} for n in range(6000)]',
  FENCE,
  ...['> use:', '  log', '  rows', '> approval: allow'],
];

export const policy = (...fields: string[]) => ['> artifacts:', ...fields.map((field) => `  ${field}`)];
export const toolNames = (body) => (body.tools ?? []).map((tool) => tool.function.name);
