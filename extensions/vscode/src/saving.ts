/** A program runs from its files, so what is on screen must be on disk first. */
import { basename } from 'node:path';
import * as vscode from 'vscode';

const isSource = ({ languageId, fileName }: vscode.TextDocument): boolean =>
  languageId === 'kedi' || languageId === 'python' || basename(fileName) === '.env';

const savesBeforeStart = (): boolean => vscode.workspace.getConfiguration('debug').get('saveBeforeStart') !== 'none';

const modified = (): vscode.TextDocument[] =>
  vscode.workspace.textDocuments.filter(({ isDirty, isUntitled }) => isDirty && !isUntitled);

/** The program, and unless the user has turned saving off, whatever it may import. */
export function unsavedSources(program: unknown): vscode.TextDocument[] {
  const uri = typeof program === 'string' && vscode.Uri.file(program).toString();
  return modified().filter((open) => open.uri.toString() === uri || (savesBeforeStart() && isSource(open)));
}

/** Rejects, with a message for the user, if a source could not be saved. */
export async function saveSources(program: unknown): Promise<void> {
  for (const document of unsavedSources(program)) {
    if (!(await document.save()))
      throw new Error(`${document.fileName} could not be saved, so the program was not run.`);
  }
}

/** As the editor does before its own Restart. */
export async function saveAll(): Promise<void> {
  if (savesBeforeStart()) await Promise.all(modified().map((document) => document.save()));
}
