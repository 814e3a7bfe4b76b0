/** The Test Explorer: each file's cases and metrics, and a metric's rows once it has run. */
import * as vscode from 'vscode';
import { TestTree } from './tree';
import { TestRuns } from './runs';

export function registerTests(): vscode.Disposable {
  const controller = vscode.tests.createTestController('kediDebugger.tests', 'Kedi');
  const tree = new TestTree(controller);
  const runs = new TestRuns(controller, tree);
  const { Run, Debug } = vscode.TestRunProfileKind;
  controller.createRunProfile('Run', Run, (request, token) => runs.run(request, token, true), true);
  controller.createRunProfile('Debug', Debug, (request, token) => runs.run(request, token, false), true);
  return vscode.Disposable.from(controller, tree.watch(), runs.listen());
}
