/** Tells VS Code what to evaluate under the pointer and beside the code. The adapter supplies the values, masked. */
import * as vscode from 'vscode';
import { type Reference, referenceAt, referencesInFrame, type ScannedLine, scanLines } from './references';

export function registerInlineValues(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerEvaluatableExpressionProvider('kedi', {
      provideEvaluatableExpression(document, { line, character }) {
        const scanned = scanThrough(document, line).at(-1);
        const found = scanned && referenceAt(scanned, character);
        return found && new vscode.EvaluatableExpression(rangeOf(found, line), found.path);
      },
    }),
    vscode.languages.registerInlineValuesProvider('kedi', {
      provideInlineValues(document, visible, { stoppedLocation: { start } }) {
        return referencesInFrame(scanThrough(document, start.line), start.line)
          .filter(({ line }) => visible.start.line <= line && line <= visible.end.line)
          .map((found) => new vscode.InlineValueEvaluatableExpression(rangeOf(found, found.line), found.path));
      },
    }),
  );
}

function scanThrough(document: vscode.TextDocument, line: number): ScannedLine[] {
  return scanLines(document.getText().split(/\r?\n/, line + 1));
}

function rangeOf({ path, column }: Reference, line: number): vscode.Range {
  return new vscode.Range(line, column, line, column + path.length);
}
