import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { MARKUP, tracedRun } from '../sharing/traced-run';
import { commandLine } from '../support';
import { newPage } from './support/browser';
import { SCREENSHOTS } from './support/install';

test('a report shows the error, the calls and the output in a browser, loads nothing, and keeps markup as text', async () => {
  const [project, page] = await Promise.all([tracedRun(), newPage()]);
  await commandLine(project, ['report', 'run.keditrace', '--out', 'run.html']);
  const url = pathToFileURL(project.path('run.html')).href;
  const [requested, complaints] = [new Set<string>(), [] as string[]];
  page.on('request', (request) => requested.add(request.url()));
  page.on('pageerror', ({ message }) => complaints.push(message));
  page.on('console', (message) => complaints.push(message.text()));
  const textOf = (title: string) => page.locator(`section[aria-label="${title}"] pre`).last().textContent();
  const selected = (name: string) => page.getByRole('heading', { name }).waitFor();

  await page.goto(url);
  await selected('Call 3: reply');
  expect(await page.title()).toBe('support.kedi · Kedi run');
  expect(await page.locator('body > header').textContent()).toContain('Failed with exit code 1');
  expect(await page.locator('.part[aria-label="Error"]').textContent()).toMatch(/ModelError.*403.*support\.kedi/s);
  expect(await page.locator('.totals').textContent()).toContain('3 calls · 1 failed');
  expect(await textOf('Output')).toContain(`Urgency 4 for ${MARKUP}\n`);

  await page.getByRole('option', { name: /^Call 1,/ }).click();
  await selected('Call 1: urgency');
  expect(await page.locator('mark').textContent()).toBe(MARKUP);
  expect(await textOf('Request 1')).toContain('high');
  expect(await page.locator('#call-1 .bar.rejected').count()).toBe(1);

  await page.keyboard.press('ArrowDown');
  await selected('Call 2: status');
  const titles = await page.locator('.details section').evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
  expect(titles.join()).toContain('Request 1,Tool find_order,Request 2');
  expect(await textOf('Tool find_order')).toContain(`→ Left the depot. ${MARKUP}`);
  await page.getByRole('button', { name: 'Copy answer' }).click();
  await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toContain(`Sent. ${MARKUP}`);

  await page.reload();
  await selected('Call 2: status');
  mkdirSync(SCREENSHOTS, { recursive: true });
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(SCREENSHOTS, `report-${colorScheme}.png`), fullPage: true });
  }
  await page.getByRole('button', { name: 'Show call 3' }).click();
  await selected('Call 3: reply');

  expect(await page.locator('body img, body a, body style').count()).toBe(0);
  expect(await page.evaluate('window.ran')).toBeUndefined();
  expect([...requested].map((each) => each.split('#')[0]).filter((each) => each !== url)).toEqual([]);
  expect(complaints).toEqual([]);
});
