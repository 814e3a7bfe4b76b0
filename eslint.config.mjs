import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import ts from 'typescript';
import typescript from 'typescript-eslint';

const SHARED = ['base', 'grammar', 'worker/protocol'];
const WORKER_PARTS = ['worker/errors', 'worker/clock', 'worker/eventually', 'worker/python', 'worker/models'];
const BELOW_INTERPRETER = [...SHARED, ...WORKER_PARTS, 'worker/expressions'];

/** What each folder may import besides itself. The first folder that holds a file decides. */
const LAYERS = {
  base: [],
  grammar: ['base'],
  'worker/protocol': SHARED,
  'worker/python': [...SHARED, ...WORKER_PARTS],
  'worker/models': [...SHARED, ...WORKER_PARTS],
  'worker/expressions': [...SHARED, 'worker/eventually', 'worker/python'],
  'worker/interpreter/state': BELOW_INTERPRETER,
  'worker/interpreter/core': [...BELOW_INTERPRETER, 'worker/interpreter/state'],
  'worker/interpreter/features': [...BELOW_INTERPRETER, 'worker/interpreter/state', 'worker/interpreter/core'],
  'worker/interpreter': BELOW_INTERPRETER,
  worker: SHARED,
  src: SHARED,
  pages: SHARED,
  extensions: [...SHARED, 'pages'],
};

const projectPath = (path) => relative(import.meta.dirname, path).replaceAll(sep, '/');
const holds = (folder, path) => `${path}/`.startsWith(`${folder}/`);

/** Visits each relative import of a file, dynamic ones and import types too, with the path that it names. */
const onImports = (file, visit) => ({
  'ImportDeclaration, ImportExpression, TSImportType, ExportNamedDeclaration, ExportAllDeclaration'({ source }) {
    if (typeof source?.value === 'string' && source.value.startsWith('.'))
      visit(source, resolve(dirname(file), source.value));
  },
});

const oneWayImports = {
  meta: { type: 'problem', messages: { upward: '{{layer}} may import only from {{allowed}}, not {{target}}.' } },
  create(context) {
    const layer = Object.keys(LAYERS).find((folder) => holds(folder, projectPath(context.filename)));
    if (!layer) return {};
    const allowed = [...new Set([...LAYERS[layer], layer])];
    return onImports(context.filename, (node, path) => {
      const target = projectPath(path);
      if (target === 'package.json' || allowed.some((folder) => holds(folder, target))) return;
      context.report({ node, messageId: 'upward', data: { layer, allowed: allowed.join(', '), target } });
    });
  },
};

const sourceAt = (path) => [`${path}.ts`, resolve(path, 'index.ts')].filter(existsSync);
const importsByFile = new Map();

function importsOf(file) {
  if (!importsByFile.has(file)) {
    const names = ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles.map(({ fileName }) => fileName);
    const paths = names.filter((name) => name.startsWith('.')).map((name) => resolve(dirname(file), name));
    importsByFile.set(file, paths.flatMap(sourceAt));
  }
  return importsByFile.get(file);
}

/** The published rules for this pass over imports of types. */
const noImportCircles = {
  meta: { type: 'problem', messages: { circle: 'This import leads back here: {{route}}.' } },
  create: (context) =>
    onImports(context.filename, (node, path) => {
      const routes = new Map(sourceAt(path).map((file) => [file, [file]]));
      for (const [file, route] of routes)
        for (const next of importsOf(file)) if (!routes.has(next)) routes.set(next, [...route, next]);
      const route = routes.get(context.filename)?.map(projectPath).join(' > ');
      if (route) context.report({ node, messageId: 'circle', data: { route } });
    }),
};

export default defineConfig(
  globalIgnores(['dist', '.cache']),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { project: { rules: { 'one-way-imports': oneWayImports, 'no-import-circles': noImportCircles } } },
    rules: {
      'project/one-way-imports': 'error',
      'project/no-import-circles': 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      // Terminals, Python's reprs and protocol frames are about control characters.
      'no-control-regex': 'off',
    },
  },
  {
    files: ['{base,grammar,worker,src,bench,scripts,pages,extensions}/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['{base,worker,src}/**/*.ts'],
    // The masker, and the two places that pass on what another session of our adapter has masked.
    ignores: ['base/{masked,secrets}.ts', 'src/adapter/attach/forwarder.ts', 'src/mcp/masking.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['core', 'locales'].map((property) => ({
          object: 'z',
          property,
          message: 'This keeps most of zod in the bundle, which slows every launch. Import the one name.',
        })),
      ],
      'no-restricted-syntax': [
        'error',
        ...[
          'TSAsExpression > .typeAnnotation Identifier[name=/^(Masked|Outgoing)$/]',
          'ImportSpecifier[imported.name="alreadyMasked"]',
          'MemberExpression[object.type!="ThisExpression"][property.name=/^send(Event|Response|Request)$/]',
        ].map((selector) => ({ selector, message: 'This lets text leave without passing the masker.' })),
      ],
    },
  },
  { files: ['kedi-debugger.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
);
