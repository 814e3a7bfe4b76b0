/** The words that the terminal and the MCP tool share for a search, a changed call and a tool's turn. */
import { artifactEventText } from '../../worker/protocol/artifacts';
import type { CallSummary, FindCallsBody } from '../../worker/protocol/call-feed';
import { argumentsBesideCode, counted, type ToolCallRecord } from '../../worker/protocol/calls';

export function foundText({ ids, total, unsearched }: FindCallsBody): string {
  const gap = unsearched > 0 ? ` The texts of ${counted(unsearched, 'call')} are no longer kept.` : '';
  return `Found ${ids.length} of ${counted(total, 'model call')}.${gap}`;
}

export function differsText({ differs }: CallSummary): string | undefined {
  return (
    differs &&
    (differs[0] === 'new' ? 'not in the previous run' : `${differs.join(' and ')} not as in the previous run`)
  );
}

export function toolWords(tool: ToolCallRecord): {
  heading: string;
  notes: string[];
  result?: string;
  problem?: string;
} {
  const { name, edits = [], approval, source, result, error, durationMs } = tool;
  const facts = [
    tool.parent !== undefined && 'from code',
    approval && `approval: ${approval.decision}`,
    source,
    durationMs === undefined && 'not finished',
  ];
  const reason = approval?.decision !== 'not needed' && approval?.reason;
  return {
    heading: [`${name} ${JSON.stringify(argumentsBesideCode(tool))}`, ...facts.filter(Boolean)].join(', '),
    notes: [
      ...edits.map((edit) => `changed by ${edit.by} to ${JSON.stringify(edit.arguments)}`),
      ...(reason && !error?.includes(reason) ? [`${approval.decision}: ${reason}`] : []),
      ...(tool.artifacts ?? []).map(artifactEventText),
    ],
    result,
    problem: error && (tool.raised ? `raised, and sent to the model: ${error}` : error),
  };
}
