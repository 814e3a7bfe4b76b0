/** Debian's Chromium. */
import { execFileSync } from 'node:child_process';
import { chromium, type Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { ensureDebianPackages } from '../../../scripts/debian';

export const PATIENCE_MS = 30_000;
const BROWSER_FLAGS = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((x) => `--disable-${x}`);

/** The browser closes with the test. */
export async function newPage(): Promise<Page> {
  ensureDebianPackages(['chromium', 'fonts-dejavu-core']);
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  // No name resolves, so a page reaches nothing but loopback.
  const args = [...BROWSER_FLAGS, '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath, args, ignoreDefaultArgs: ['--hide-scrollbars'] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({
    viewport: { width: 1400, height: 850 },
    colorScheme: 'dark',
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}
