import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import { dirname, relative, resolve, sep } from 'node:path';
import typescript from 'typescript-eslint';

const SHARED = ['base', 'grammar', 'worker/protocol'];
const WORKER_PARTS = ['worker/errors', 'worker/clock', 'worker/eventually', 'worker/python', 'worker/models'];

/** What each folder may import besides itself. The first folder that holds a file decides. */
const LAYERS = {
  base: [],
  grammar: ['base'],
  'worker/protocol': SHARED,
  'worker/python': [...SHARED, ...WORKER_PARTS],
  'worker/models': [...SHARED, ...WORKER_PARTS],
  'worker/expressions': [...SHARED, 'worker/eventually', 'worker/python'],
  'worker/interpreter': [...SHARED, ...WORKER_PARTS, 'worker/expressions'],
  worker: SHARED,
  src: SHARED,
  extensions: SHARED,
};

const projectPath = (path) => relative(import.meta.dirname, path).replaceAll(sep, '/');
const holds = (folder, path) => `${path}/`.startsWith(`${folder}/`);

/** Unlike `no-restricted-imports`, this resolves the path, and sees dynamic imports and import types too. */
const oneWayImports = {
  meta: { type: 'problem', messages: { upward: '{{layer}} may import only from {{allowed}}, not {{target}}.' } },
  create(context) {
    const layer = Object.keys(LAYERS).find((folder) => holds(folder, projectPath(context.filename)));
    if (!layer) return {};
    const allowed = [...new Set([...LAYERS[layer], layer])];
    return {
      'ImportDeclaration, ImportExpression, TSImportType, ExportNamedDeclaration, ExportAllDeclaration'({ source }) {
        if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return;
        const target = projectPath(resolve(dirname(context.filename), source.value));
        if (target === 'package.json' || allowed.some((folder) => holds(folder, target))) return;
        context.report({ node: source, messageId: 'upward', data: { layer, allowed: allowed.join(', '), target } });
      },
    };
  },
};

export default defineConfig(
  globalIgnores(['dist', '.cache']),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { project: { rules: { 'one-way-imports': oneWayImports } } },
    rules: {
      'project/one-way-imports': 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      // Terminals, Python's reprs and protocol frames are about control characters.
      'no-control-regex': 'off',
    },
  },
  {
    files: ['{base,grammar,worker,src,bench,scripts,extensions}/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['kedi-debugger.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
);
