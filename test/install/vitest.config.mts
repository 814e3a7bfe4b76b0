// `npm run test:install`. These are apart from the suite, since npm installs and builds the whole project for them.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/install/*.check.ts'], globalSetup: 'test/support/global-setup.ts', testTimeout: 300_000 },
});
