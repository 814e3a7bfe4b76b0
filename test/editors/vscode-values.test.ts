/** A data engineer's stop in real VS Code: values, watches and the console, and the views of a table, a text and an image. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DATA_PYTHON, lines, Project, ROOT } from '../support';
import { launchJson, VsCode } from './support/vscode';

const SECRET = 'correct-horse-battery-staple';
const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

const PROGRAM = lines(
  '```',
  'import json, os, numpy as np, pandas as pd',
  'from kedi.media import Image',
  'class Basket:',
  '    def __init__(self): self.prices = [3, 4]',
  '    @property',
  '    def total(self): return sum(self.prices)',
  'def load(n):',
  '    cities = np.array(["Oslo", "Lima", "Kyoto", None], dtype=object)',
  '    return pd.DataFrame({"order": np.arange(n), "city": cities[np.arange(n) % 4], "unit price": np.arange(n) % 997 / 4})',
  '```',
  '[sales: Any] = `load(1_000_000)`',
  `[notes: list] = \`[{"text": "${MARKUP}", "password": "hunter2hunter2"}, {"text": "=1+1\\nnext", "by": os.environ["SHOP_PASSWORD"]}]\``,
  '[wide: Any] = `np.arange(3000).reshape(3, 1000)`',
  '[essay] = `"All work and no play. " * 100 + "\\nThe end: " + os.environ["SHOP_PASSWORD"]`',
  '[reply] = `json.dumps({"city": "Oslo", "sights": ["Opera", "Fram"]})`',
  '[shot: Any] = `Image.from_path("shot.png")`',
  '[basket: Any] = `Basket()`',
  '[word] = `"two\\nlines"`',
  '[sales] := `sales.head(6)`',
  '= <word>',
);
const STOP = 20;

const VARIABLE = '.debug-variables .monaco-list-row';
const WATCH = '.debug-watch .monaco-list-row';
const CONSOLE = '.repl .monaco-list-row';
const POLL = { timeout: 30_000 };

async function stoppedEditor() {
  const project = new Project({
    'main.kedi': PROGRAM,
    'shot.png': readFileSync(join(ROOT, 'docs', 'images', 'vscode.png')),
    '.env': `SHOP_PASSWORD=${SECRET}\n`,
    ...launchJson({
      name: 'Sales',
      request: 'launch',
      program: '${workspaceFolder}/main.kedi',
      python: DATA_PYTHON,
      stopOnEntry: false,
    }),
  });
  const code = await VsCode.open(project, { settings: { 'debug.openDebug': 'openOnDebugBreak' } });
  await code.openFile('main.kedi');
  await code.toggleBreakpoint(STOP);
  await code.press('F5');
  await code.stoppedAt(STOP);
  // Variables gets their room.
  for (const pane of ['Call Stack', 'Breakpoints']) await code.click('.pane-header', pane);
  return code;
}

const variable = (code: VsCode, name: string) => code.see(VARIABLE, new RegExp(`^\\s*${name}\\s*=`));
const clipboard = (code: VsCode) => expect.poll(() => code.page.evaluate('navigator.clipboard.readText()'), POLL);

async function closeView(code: VsCode): Promise<void> {
  const groups = code.page.locator('.editor-group-container');
  await groups.nth(1).locator('.tab.active .codicon-close').click();
  await groups.nth(1).waitFor({ state: 'detached' });
}

async function viewExpression(code: VsCode, view: string, expression: string): Promise<void> {
  await code.command(`Kedi: View as ${view}`);
  await code.see('.quick-input-title', `View as ${view}`);
  await code.page.locator('.quick-input-box input').fill(expression);
  await code.press('Enter');
}

function gridOf({ webview: view }: VsCode) {
  return {
    /** The row at this place in the grid, from 0: its position in the value, and its cells. */
    row: (at: number) => expect.poll(() => view.locator(`[aria-rowindex="${at + 2}"] > *`).allTextContents(), POLL),
    shows: (text: string | RegExp) => view.locator('.size, .notice', { hasText: text }).waitFor(),
    cell: (row: number, column: number) => view.locator(`#cell-${row}-${column}`),
  };
}

async function millionRows(code: VsCode): Promise<void> {
  const { page, webview: view } = code;
  const { row, shows, cell } = gridOf(code);
  await code.choose(await variable(code, 'sales'), 'View as Table');
  await shows('1,000,000 rows, 3 columns');
  await row(1).toEqual(['1', '1', 'Lima', '0.25']);
  await code.screenshot('vscode-table-dark');

  // By wheel, scroll bar and keyboard.
  await cell(0, 0).click();
  await page.mouse.wheel(0, 22 * 500);
  await row(501).toEqual(['501', '501', 'Lima', '125.25']);
  await code.press('Control+Home');
  await row(0).toEqual(['0', '0', 'Oslo', '0.0']);
  const { x, y, width, height } = (await view.getByRole('grid').boundingBox())!;
  await page.mouse.move(x + width - 5, y + 22);
  await page.mouse.down();
  await page.mouse.move(x + width - 5, y + height + 20, { steps: 10 });
  await page.mouse.up();
  await row(999_998).toEqual(['999998', '999998', 'Kyoto', '1.75']);
  expect(await view.getByRole('row').count()).toBeLessThan(50);
  await code.press('Control+End');
  await view.locator('#cell-999999-2.active', { hasText: '2.0' }).waitFor();

  // Sort by key and by pointer, then filter.
  await code.press('Enter');
  await row(1).toEqual(['997', '997', 'Lima', '0.0']);
  await view.getByRole('columnheader', { name: 'unit price' }).click();
  await row(0).toEqual(['996', '996', 'Oslo', '249.0']);
  await code.press('Control+f');
  await page.keyboard.type('city == "Lima" and order < 10\n');
  await shows('3 of 1,000,000 rows');
  await row(0).toEqual(['9', '9', 'Lima', '2.25']);

  // Copy all that the filter keeps, a range, and a cell.
  await view.getByRole('button', { name: 'Copy as CSV' }).click();
  await clipboard(code).toBe('"order","city","unit price"\r\n9,"Lima",2.25\r\n5,"Lima",1.25\r\n1,"Lima",0.25\r\n');
  await cell(1, 1).click();
  await code.press('Control+c');
  await clipboard(code).toBe('Lima');
  for (const key of ['Shift+ArrowDown', 'Shift+ArrowRight', 'Control+c']) await code.press(key);
  await clipboard(code).toBe('"city","unit price"\r\n"Lima",1.25\r\n"Lima",0.25\r\n');
  await code.useTheme('light');
  await view.locator('body.vscode-light').waitFor();
  await code.screenshot('vscode-table-light');
  await code.useTheme('dark');

  // A bad filter says why, and can be put right.
  await view.getByRole('textbox').fill('town == 1');
  await code.press('Enter');
  await shows(/town/);
  await code.screenshot('vscode-table-refused');
  await view.getByRole('textbox').fill('');
  await code.press('Enter');
  await shows(/^1,000,000 rows/);
  await closeView(code);
}

async function otherTables(code: VsCode): Promise<void> {
  const { webview: view } = code;
  const { row, shows, cell } = gridOf(code);
  await code.choose(await variable(code, 'notes'), 'View as Table');
  await shows('2 rows, 3 columns');
  await cell(0, 0).getByText(MARKUP).waitFor();
  await row(1).toEqual(['1', '=1+1↵next', '', '<redacted>']);
  expect(await view.locator('img, b').count()).toBe(0);
  expect(await view.locator('body').textContent()).not.toMatch(/hunter2|horse/);
  await cell(1, 0).click();
  await code.screenshot('vscode-table-records');
  for (const key of ['Control+a', 'Control+c']) await code.press(key);
  await clipboard(code).toMatch(`"'=1+1\nnext"`);
  await closeView(code);

  // Columns load as they scroll too.
  await viewExpression(code, 'Table', 'wide[1:]');
  await shows('2 rows, 1,000 columns');
  await code.press('Control+End');
  await view.locator('#cell-1-999.active', { hasText: '2999' }).waitFor();
  await code.screenshot('vscode-table-wide');
  await closeView(code);
  await viewExpression(code, 'Table', 'word');
  await code.see('.notification-list-item', /table/);
  await code.command('Clear All Notifications');
}

async function textsAndImages(code: VsCode): Promise<void> {
  const { page } = code;
  await code.choose(await variable(code, 'essay'), 'View as Text');
  await code.see('.tab.active', 'essay');
  await code.press('Control+End');
  await code.see('.view-line', /^The\send:\s<redacted>$/);
  await page.keyboard.type('x');
  await code.see('.monaco-editor-overlaymessage', 'read-only');
  await code.screenshot('vscode-text');
  await closeView(code);
  await code.choose(await variable(code, 'reply'), 'View as Text');
  await code.see('.view-line', /^\s{4}"Opera",$/);
  await code.see('.statusbar-item', 'JSON');
  await closeView(code);
  await code.choose(await variable(code, 'notes'), 'View as Text');
  await code.see('.view-line', /^\s{4}"password":\s"<redacted>"$/);
  await code.screenshot('vscode-json');
  await closeView(code);

  const width = () => code.webview.locator('img').evaluate((image: { naturalWidth: number }) => image.naturalWidth);
  await code.choose(await variable(code, 'shot'), 'View as Image');
  await expect.poll(width, POLL).toBeGreaterThan(1000);
  await code.screenshot('vscode-image');
  await closeView(code);
}

async function values(code: VsCode): Promise<void> {
  const { page } = code;
  await code.see(VARIABLE, 'DataFrame (1000000 rows, 3 columns)');
  await code.see(VARIABLE, `list (2 items) [{'text': '<img`);
  await code.choose(await code.see(VARIABLE, String.raw`'two\nlines'`), 'Copy Value');
  await clipboard(code).toBe('two\nlines');
  await (await variable(code, 'word')).locator('.value').dblclick();
  await (await code.see('.debug-variables input')).fill(`'one ' + "line"`);
  await code.press('Enter');
  await code.see(VARIABLE, `'one line'`);

  // A property runs on a click, and not before.
  await (await variable(code, 'basket')).locator('.monaco-tl-twistie').click();
  await page.mouse.wheel(0, 500);
  await (await code.see(VARIABLE, /^\s*total/)).locator('.lazy-button').click();
  await code.see(VARIABLE, /total\s*=\s*7/);

  await code.hover(/^\[sales\]\s:=\s`sales/, 'sales', 'DataFrame');
  await code.screenshot('vscode-hover');
}

async function expressions(code: VsCode): Promise<void> {
  const { page } = code;
  await code.command('Focus on Debug Console View');
  await code.see('.repl-input-wrapper .monaco-editor.focused');
  await page.keyboard.insertText('sales["city"][1].upper()');
  await code.press('Enter');
  await code.see(CONSOLE, `'LIMA'`);
  await page.keyboard.insertText('basket.total');
  await code.press('Enter');
  await code.see(CONSOLE, /Basket\.total.*!/s);
  await page.keyboard.insertText('!basket.total * 6');
  await code.press('Enter');
  await code.see(CONSOLE, /^\s*42\s*$/);

  await (await code.see('.pane-header', 'Watch')).hover();
  await code.click('.pane-header [aria-label="Add Expression"]');
  await (await code.see('.debug-watch input')).fill('[n for n in notes if "next" in n["text"]]');
  await code.press('Enter');
  await code.screenshot('vscode-expressions');
  await code.choose(await code.see(WATCH, 'list (1 item)'), 'View as Table');
  await gridOf(code).shows('1 row, 2 columns');
  await closeView(code);
}

/** A table follows its expression from stop to stop, and keeps its rows when the run ends. */
async function following(code: VsCode): Promise<void> {
  const { row, shows, cell } = gridOf(code);
  await viewExpression(code, 'Table', 'sales');
  await shows('1,000,000 rows');
  await cell(0, 0).click();
  await code.press('F10');
  await shows(/^6 rows/);
  await code.press('Shift+F5');
  await code.ended();
  await shows('As of the last stop');
  await row(5).toEqual(['5', '5', 'Lima', '1.25']);
  await code.screenshot('vscode-table-ended');
}

test('shows a million rows, long texts and images, and answers expressions', async () => {
  const code = await stoppedEditor();
  for (const part of [millionRows, otherTables, textsAndImages, values, expressions, following]) await part(code);
  expect(await code.page.content()).not.toContain(SECRET);
});
