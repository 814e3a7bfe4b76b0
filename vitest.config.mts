import { configDefaults, defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: [...configDefaults.exclude, 'test/editors/**', 'test/windows/**'],
    globalSetup: 'test/support/global-setup.ts',
    // The product runs in processes of its own, so test files can share a worker and its loaded modules.
    isolate: false,
    // The default leaves a core idle, though a test mostly waits for the adapter.
    maxWorkers: '100%',
    // The tests of providers send from their own process, which lacks the worker's --no-warnings.
    execArgv: ['--disable-warning=UNDICI-EHPA'],
    testTimeout: 30_000,
    hookTimeout: 30_000,
  },
});
