/** Turns the outline of a file into its tree, and applies the static checks on the way. */
import { type FormOf, type Line, positionOf } from '../outline';
import type { Reporter } from '../reporter';
import type { Export, Import, Package, Program, Statement } from '../tree';
import { collect, Context } from './context';
import { buildFields, buildNames } from './fields';
import { checkGroupNames } from './groups';
import { checkReachable } from './placement';
import { buildProfile } from './profiles';
import { StatementBuilder } from './statements';
import { buildSuite } from './suites';

const manifestName = 'package.kedi';
const mayPrecedePrelude = new Set<string | undefined>(['import', 'export', 'profile', 'capability']);

export type Tree = Omit<Program, 'usesPython'>;

export function buildProgram(lines: Iterable<Line>, fileName: string, reporter: Reporter): Tree {
  const context = new Context(reporter);
  const builder = new StatementBuilder(context, false);
  const program: Tree = { statements: [], exports: [], suites: [], variableNames: [] };
  let preludeLine: Line | undefined;

  program.statements = collect(lines, (line, siblings): Statement | undefined => {
    const { form, word } = line;
    if (!mayPrecedePrelude.has(word)) preludeLine ??= line;
    if (form.kind === 'import') return buildImport(context, line, form);
    if (form.kind === 'named' && (word === 'profile' || word === 'capability')) {
      return buildProfile(context, line, word, form.name.name);
    }
    if (form.kind === 'setting' && word === 'export') {
      program.exports.push(buildExport(context, line, form));
    } else if (form.kind === 'named' && word === 'package') {
      if (program.package) context.refuse(line, 'A file declares only one package.', 'Remove one of them.');
      program.package = buildPackage(context, line, form, fileName);
    } else if (form.kind === 'suite') {
      const suite = buildSuite(context, line, form);
      if (suite) program.suites.push(suite);
    } else {
      const statement = builder.statement(line, siblings);
      if (line !== preludeLine || statement?.kind !== 'fragment' || statement.python.form !== 'fence') return statement;
      program.prelude = statement;
    }
    return undefined;
  });

  checkReachable(context, program.statements);
  checkGroupNames(context, program.statements);
  const profiles = program.statements.flatMap((node) =>
    node.kind === 'profile' || node.kind === 'capability' ? node : [],
  );
  context.distinct(profiles, 'profile name');
  program.variableNames = [...context.variableNames];
  return program;
}

export function buildBody(lines: Iterable<Line>, reporter: Reporter): Tree {
  const context = new Context(reporter);
  const builder = new StatementBuilder(context, true);
  const statements = collect(lines, (line, siblings) => builder.statement(line, siblings));
  checkReachable(context, statements);
  checkGroupNames(context, statements);
  return { statements, exports: [], suites: [], variableNames: [...context.variableNames] };
}

function buildImport(context: Context, line: Line, { module, colon }: FormOf<'import'>): Import {
  const names = colon ? buildNames(context, line) : undefined;
  if (names) context.distinct(names, 'imported name');
  return { kind: 'import', ...positionOf(line), module, ...(names && { names }) };
}

function buildExport(context: Context, line: Line, { value, colon }: FormOf<'setting'>): Export {
  if (!value) return { ...positionOf(line), names: buildNames(context, line) };
  if (colon || value.kind !== 'raw' || value.text !== '*') {
    context.refuse(
      value,
      "Only '*' may follow '> export:' on its line.",
      'List the names on indented lines below, one a line.',
    );
  }
  return positionOf(line);
}

function buildPackage(context: Context, line: Line, { name }: FormOf<'named'>, fileName: string): Package {
  if (fileName !== manifestName) {
    context.refuse(
      line,
      `A package can be declared only in ${manifestName}.`,
      'Move the declaration to a file of that name.',
    );
  }
  return { name: name.name, ...positionOf(line), fields: buildFields(context, line) };
}
