// `npm run test:python-3.14`: the tests that depend on Python's version, on conda-forge's 3.14. It needs micromamba.
import { defineConfig } from 'vitest/config';
import usual from './vitest.config.mts';

// Read by scripts/venv.ts, here and in the tests' own processes.
process.env.KEDI_TEST_PYTHON = '3.14';

const FOLDERS =
  'applications,breakpoints,changes,conformance,debugging,expressions,language,python-api,python-stops,tables,values';

export default defineConfig({ test: { ...usual.test, include: [`test/{${FOLDERS}}/**/*.test.ts`] } });
