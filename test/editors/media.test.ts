/** A call's images are drawn and its audio plays, in a report and in VS Code. */
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { png, studio, STUDIO_PROGRAM } from '../media/studio';
import { commandLine, Project, run } from '../support';
import { newPage } from './support/browser';
import { launchJson, VsCode } from './support/vscode';

const FILES = { 'main.kedi': STUDIO_PROGRAM, 'sketch.png': png(40) };

async function showsAndPlays(view: Pick<Page, 'getByRole' | 'locator'>): Promise<void> {
  const choose = (id: number) => view.getByRole('option', { name: new RegExp(`^Call ${id},.*done`) }).click();
  const widthIn = (part: string) => () =>
    view.locator(`section[aria-label="${part}"] img`).evaluate((image: { naturalWidth: number }) => image.naturalWidth);
  const patiently = { timeout: 30_000 };

  await choose(3);
  await view.locator('section[aria-label="Prompt"] audio').waitFor();
  await choose(2);
  const player = view.locator('section[aria-label="Answer"] audio');
  const read = (name: string) => () => player.evaluate((audio, field) => Reflect.get(audio, field) as unknown, name);
  await expect.poll(read('duration'), patiently).toBe(0.25);
  await player.press('Space');
  await expect.poll(read('ended'), patiently).toBe(true);
  await choose(1);
  await expect.poll(widthIn('Prompt'), patiently).toBe(40);
  await expect.poll(widthIn('Answer'), patiently).toBe(120);
}

test('a report shows images and plays audio', async () => {
  const [{ env }, page] = await Promise.all([studio(), newPage()]);
  const project = new Project(FILES);
  await run(project, { env, trace: project.path('run.keditrace') });
  await commandLine(project, ['report', 'run.keditrace', '--out', 'run.html']);
  await page.goto(pathToFileURL(project.path('run.html')).href);
  await showsAndPlays(page);
});

test('the Model Calls view shows images and plays audio', async () => {
  const { env } = await studio();
  const project = new Project(FILES);
  project.write(launchJson({ request: 'launch', name: 'Studio', stopOnEntry: false, program: '${file}', env }));
  const code = await VsCode.open(project, { settings: { 'debug.internalConsoleOptions': 'neverOpen' } });
  await code.openFile('main.kedi');
  await code.toggleBreakpoint(8);
  await code.press('F5');
  await code.stoppedAt(8);
  await code.command('Kedi: Show Model Calls');
  await code.growPanel(80);
  await showsAndPlays(code.webview);
  await code.screenshot('vscode-media');
});
