// What runs on Windows: `test/windows`, and the other tests that meet the system. `npm run test:windows` uses Wine.
import { defineConfig } from 'vitest/config';
import usual from './vitest.config.mts';

// Under Wine 8 a test cannot use `os.getppid`, PowerShell or symbolic links.
const SHARED = [
  'adapter/launch',
  'applications/main',
  'attach/attach',
  'cli/{doctor,run}',
  'debugging/{first-session,restart}',
  'environment/{load-dotenv,precedence}',
  'playback/opening',
  'python-api/debugging',
  'recordings/record-and-replay',
  'traces/writing',
];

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
