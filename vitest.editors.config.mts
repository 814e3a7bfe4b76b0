// `npm run test:editors`. These drive real editors and Delve, which are too heavy for the suite and for running side by side.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/editors/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    fileParallelism: false,
    // A real editor now and then drops a key or a pointer's move. The report marks a test that needed its second try.
    retry: 1,
    testTimeout: 300_000,
    // A first run installs the editor, and compiles Zed's extension, in a hook.
    hookTimeout: 900_000,
  },
});
