// What runs on Windows: `test/windows`, and the other tests that meet the system. `npm run test:windows` uses Wine.
import { defineConfig } from 'vitest/config';
import usual from './vitest.config.mts';

const SHARED = ['debugging/first-session'];

export default defineConfig({
  test: {
    ...usual.test,
    include: ['test/windows/*.test.ts', ...SHARED.map((name) => `test/${name}.test.ts`)],
    exclude: [],
    globalSetup: 'test/windows/global-setup.ts',
    // Wine takes several times as long to start a process.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
