/** The tests that a JavaScript or TypeScript file declares. No runner tells where a test's function starts. */
import { parse } from '@babel/parser';
import type { CallExpression, Node } from '@babel/types';
import { literalPattern } from './runner';

export interface Title {
  /** As written. */
  text: string;
  /** A regular expression. A part that is filled in as the file runs matches anything. */
  pattern: string;
  isSuite: boolean;
}

export interface DeclaredTest {
  /** Outermost first. */
  titles: Title[];
  /** Of its first statement, from 1. */
  line: number;
  column: number;
}

const SUITE = /^[fx]?(describe|suite)\b/;
const TEST = /^([fx]?it|x?test)\b|^\w+\.test$/;
/** What `each` and `for` fill in. */
const PLACEHOLDER = /%[sdifjop#$]|\$[\w.#]+/;

export function declaredTests(source: string, file: string): DeclaredTest[] {
  const { program } = parse(source, {
    sourceType: 'unambiguous',
    errorRecovery: true,
    attachComment: false,
    plugins: [
      'decorators-legacy',
      ...(/\.[cm]?tsx?$/.test(file) ? (['typescript'] as const) : []),
      ...(/\.[cm]?ts$/.test(file) ? [] : (['jsx'] as const)),
    ],
  });
  const tests: DeclaredTest[] = [];
  const visit = (node: Node, outer: Title[]): void => {
    const declared = node.type === 'CallExpression' ? declaredBy(node) : undefined;
    const titles = declared ? [...outer, declared.title] : outer;
    const start = declared?.first.loc?.start;
    if (start && !declared.title.isSuite) tests.push({ titles, line: start.line, column: start.column + 1 });
    for (const child of Object.values(node).flat()) if (isNode(child)) visit(child, titles);
  };
  visit(program, []);
  return tests;
}

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && 'type' in value;

function declaredBy({ callee, arguments: [name, ...rest] }: CallExpression): { title: Title; first: Node } | undefined {
  const called = chainOf(callee);
  const isSuite = SUITE.test(called.replace(/^test\./, ''));
  const body = rest.find((each) => each.type === 'ArrowFunctionExpression' || each.type === 'FunctionExpression')?.body;
  if (!name || !body || !(isSuite || TEST.test(called))) return undefined;
  const written = partsOf(name);
  const parts = /\.(each|for)\b/.test(called) ? written.flatMap((part) => part.split(PLACEHOLDER)) : written;
  const title = { text: written.join('…'), pattern: parts.map(literalPattern).join('.*'), isSuite };
  return { title, first: body.type === 'BlockStatement' ? (body.body.find(runsCode) ?? body) : body };
}

const runsCode = ({ type }: Node): boolean => !/^(FunctionDeclaration|TS)/.test(type);

/** Such as `test.each` for `test.each(rows)`. */
function chainOf(node: Node): string {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'MemberExpression') return `${chainOf(node.object)}.${chainOf(node.property)}`;
  if (node.type === 'CallExpression') return chainOf(node.callee);
  return node.type === 'TaggedTemplateExpression' ? chainOf(node.tag) : '';
}

/** The texts around what is computed. */
function partsOf(node: Node): string[] {
  if (node.type === 'StringLiteral') return [node.value];
  return node.type === 'TemplateLiteral' ? node.quasis.map(({ value }) => value.cooked ?? value.raw) : ['', ''];
}
