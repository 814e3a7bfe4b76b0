/** A Python application in real VS Code, with no launch.json. */
import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { calls, FENCE, lines, MODEL_KEY, ModelServer, Project } from '../support';
import { VsCode } from './support/vscode';

const SHOP = lines(
  'import kedi',
  '',
  '@kedi.tool(risk="read_only")',
  'def stock(item: str) -> int:',
  '    """How many are left."""',
  '    left = {"tea": 7}[item]',
  '    return left',
  '',
  '@kedi.query(tools=[stock])',
  'def advise(question: str) -> str:',
  '    """kedi',
  '    > use: stock',
  '    [reply] << Answer: <question>',
  '    = <reply>',
  '    """',
  '',
  'if __name__ == "__main__":',
  '    print("Name:", input())',
);
const TESTS = lines(
  'import kedi',
  'from shop import advise',
  '',
  'def test_advice():',
  '    answer = advise("Any tea?")',
  '    assert answer == "Seven."',
  '',
  'class TestOther:',
  '    def test_import(self):',
  '        assert kedi.query',
);
const VARIABLE = '.debug-variables .monaco-list-row';
const FRAME = '.debug-call-stack .monaco-list-row';
const CONSOLE = '.repl .monaco-list-row';

test('from a pytest test into Kedi, to the model, into a Python tool and back', async () => {
  const model = await ModelServer.start(calls('stock', { item: 'tea' }), { expect: ['7'], text: 'Seven.' });
  const env = { ...model.env, KEDI_ADAPTER_MODEL: 'openai:small' };
  const project = new Project({
    'shop.py': SHOP,
    'test_shop.py': TESTS,
    'prelude.kedi': lines(FENCE, 'a = 1', 'if a', FENCE, '= done'),
    '.env': lines(...Object.entries(env).map(([name, value]) => `${name}=${value}`)),
  });
  const code = await VsCode.open(project, { env: { KEDI_PYTHON: pythonOf('pytest-venv') } });
  const { page } = code;
  const lenses = page.locator('.codelens-decoration a').filter({ visible: true });

  // With no breakpoint a Python file stops on entry. Its input() says where a terminal comes from.
  await code.openFile('shop.py');
  await code.command('Kedi: Debug Python File');
  await code.stoppedAt(1);
  await code.toggleFilter('Before model dispatch');
  await code.toggleFilter('Inside tool calls');
  await code.press('F5');
  await code.stoppedAt(18);
  await code.see('.exception-widget', '"console": "integratedTerminal"');
  await code.press('Shift+F5');
  await code.ended();

  // Run passes one test.
  await code.openFile('test_shop.py');
  await expect.poll(() => lenses.allTextContents(), { timeout: 30_000 }).toEqual(['Run', 'Debug', 'Run', 'Debug']);
  await lenses.nth(2).click();
  await code.see(CONSOLE, '1 passed');
  await code.ended();

  // Debug stops in the test, and a step leads into the docstring.
  await code.toggleBreakpoint(5);
  await code.toggleBreakpoint(6);
  await lenses.nth(1).click();
  await code.stoppedAt(5);
  await code.press('F11');
  await code.see('.tab.active', /^\s*shop\.py/);
  await code.stoppedAt(12);
  await code.see(VARIABLE, /question\s*=\s*'Any tea\?'/);
  await code.see(FRAME, 'test_advice');

  // On to the prompt, the tool call and the tool's own line.
  await code.toggleBreakpoint(7);
  await code.press('F5');
  await code.see(`${FRAME}.selected`, '<model>');
  expect(model.requests).toEqual([]);
  await code.press('F5');
  await code.see(VARIABLE, /item\s*=\s*'tea'/);
  await code.press('F5');
  await code.stoppedAt(7);
  await code.see(VARIABLE, /left\s*=\s*7/);
  await code.screenshot('vscode-python');
  expect(await page.content()).not.toContain(MODEL_KEY);

  // Back in the test, with the answer.
  await code.click('.debug-toolbar [aria-label^="Continue"]');
  await code.see(VARIABLE, /answer\s*=\s*'Seven\.'/);
  await code.stoppedAt(6);
  await code.press('F5');
  await code.see(CONSOLE, '1 passed');
  await code.ended();
  expect([model.requests.length, model.problems]).toEqual([2, []]);

  // A syntax error in a prelude takes the cursor to its line, also with no stop to show it.
  await code.openFile('prelude.kedi');
  await code.command('Start Without Debugging');
  await code.see('.statusbar-item', 'Ln 3,');
  await code.command('Focus on Problems View');
  await code.see('.markers-panel .monaco-list-row', /SyntaxError.*Ln 3/s);
});
