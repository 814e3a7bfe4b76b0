/** How a link of a value's origin, or of its history, looks as a row. */
import * as vscode from 'vscode';
import { type Link, type LinkKind, statementOf } from '../../../../worker/protocol/provenance';

/** So that the place stays in sight. The row's tooltip has all of the value. */
const VALUE_CHARS = 60;

const ICONS: Record<LinkKind, string> = {
  assignment: 'symbol-variable',
  argument: 'symbol-parameter',
  item: 'symbol-array',
  change: 'edit',
  return: 'symbol-method',
  branch: 'git-branch',
  answer: 'sparkle',
  prompt: 'comment',
  instructions: 'book',
  tool: 'tools',
  input: 'sign-in',
  debugger: 'debug',
};

/** `sources` are the listed links that it came from. Every text is a plain string, which VS Code shows as it is. */
export function rowOf(link: Link, sources: Link[]): vscode.TreeItem {
  const { kind, value, source, line, code, guess } = link;
  const place = source?.name && `${source.name}:${line}`;
  const row = new vscode.TreeItem(statementOf({ ...link, value: value && shortened(value) }));
  row.description = [guess && 'a guess', place, code].filter(Boolean).join(' · ');
  row.iconPath = guess
    ? new vscode.ThemeIcon('question', new vscode.ThemeColor('list.warningForeground'))
    : new vscode.ThemeIcon(ICONS[kind]);
  const from = sources.length > 0 && `From: ${sources.map((each) => each.title).join(', ')}`;
  row.tooltip = [statementOf(link), place, code, from, guess].filter(Boolean).join('\n');
  return row;
}

function shortened(text: string): string {
  const characters = [...text];
  return characters.length > VALUE_CHARS ? `${characters.slice(0, VALUE_CHARS).join('')}…` : text;
}
