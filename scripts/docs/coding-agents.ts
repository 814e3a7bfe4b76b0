/** The MCP tool's actions, and the adapters that it can drive. */
import { launchSchema } from '../../src/launch/schema';
import { ACTIONS } from '../../src/mcp/actions/table';
import { BUILT_IN_ROWS } from '../../src/mcp/adapters/built-in-rows';
import { namesOf } from '../../src/mcp/adapters/row';
import { codes, list, namesByText } from './markdown';

/** The page explains these once, for all the actions that take them. */
const COMMON_FIELDS = ['threadId', 'frame', 'start', 'count'];

export function actions(): string {
  const entries = Object.entries(ACTIONS).map(([name, { fields }]) => {
    const leftOut = name === 'launch' ? Object.keys(launchSchema.shape) : COMMON_FIELDS;
    return [name, codes(fields.filter((field) => !leftOut.includes(field)))] as const;
  });
  return list(namesByText(entries).map(([names, fields]) => `**${names.join(', ')}**${fields && `: ${fields}`}`));
}

export function adapters(): string {
  const items = BUILT_IN_ROWS.map((row) => {
    const programs = row.isNative ? 'native executables' : codes(row.extensions ?? []);
    return `**${namesOf(row).join(', ')}**${programs && `: ${programs}`}`;
  });
  return list([...new Set(items)]);
}
