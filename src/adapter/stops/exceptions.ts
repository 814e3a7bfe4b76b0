/** An exception's fields, notes, causes and members for `exceptionInfo`, read from the rows of its value. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import { masked, type Masked, type Outgoing } from '../../../base/masked';
import { formatWatchStep } from '../../../grammar/watch-path';
import { budgets } from '../../../worker/protocol/budgets';
import { EXCEPTION_ROW, EXCEPTION_SCOPE } from '../../../worker/protocol/kedi-fields';
import type { Stop } from '../../../worker/protocol/messages';
import { literalOf, type PreviewLimits } from '../../../worker/protocol/previews';
import { type Row, rowsKept, sizeOf, textOf } from '../../../worker/protocol/snapshot';
import { pagerOf } from './paging';
import type { Frame } from './stop-view';
import { addressesIn } from './watches';

type Details = Outgoing<DebugProtocol.ExceptionDetails>;

/** Of one report. The rest is in the value. */
const MAX_EXCEPTIONS = 32;
const FIELD_PREVIEW: PreviewLimits = { items: 20, chars: 400, itemChars: 200 };
/** These are written in words of their own. */
const SPECIAL = /^(?:args$|__|<)/;

interface Report {
  details: Details;
  /** What follows its message. */
  lines: Masked[];
}

const joined = (texts: Masked[], between: Masked): Masked =>
  texts.reduce((all, text, at) => (at === 0 ? text : masked`${all}${between}${text}`), masked``);
const indented = (line: Masked): Masked => masked`  ${line}`;
const wordsOf = (row: Row): Masked => textOf(row) ?? literalOf(row, FIELD_PREVIEW);
const childrenOf = (row: Row | undefined): Row[] =>
  row?.children ? (pagerOf(row.children)?.slice(0, budgets.pageRows) ?? rowsKept(row.children)) : [];
const named = (rows: Row[], wanted: string): Row | undefined => rows.find(({ name }) => name === wanted);

/** Editors show only a description and a stack trace, so the latter says it all in text too. Throws `UnreadRows`. */
export function exceptionDetails(frame: Frame, { type, message, traceback }: NonNullable<Stop['exception']>): Details {
  const own = { typeName: type, message, stackTrace: traceback };
  const { rows = [] } = frame.scopes.find(({ name }) => name === EXCEPTION_SCOPE) ?? {};
  const row = named(rows, EXCEPTION_ROW);
  if (!row) return own;
  const { details, lines } = reportOf(row, addressesIn({ frame, rows, kind: 'scope' })(row), { left: MAX_EXCEPTIONS });
  const stackTrace = lines.length > 0 ? masked`${traceback}${joined(lines, masked`\n`)}\n` : traceback;
  return { ...details, ...own, stackTrace };
}

function reportOf(error: Row, path: string | undefined, room: { left: number }): Report {
  const fields = childrenOf(error);
  const members = named(fields, 'args') ? undefined : named(fields, 'exceptions');
  const problems = error.type === 'ValidationError' && !named(fields, 'args') ? named(fields, 'errors') : undefined;
  const heading = named(fields, 'args') ? undefined : (named(fields, 'message') ?? named(fields, 'title'));
  const lines = [
    ...fields
      .filter((field) => !SPECIAL.test(field.name) && ![members, problems, heading].includes(field))
      .map((field) => masked`${field.name} = ${literalOf(field, FIELD_PREVIEW)}`),
    ...childrenOf(problems).map(problemLine),
    ...childrenOf(named(fields, '__notes__')).map((note) => masked`Note: ${wordsOf(note)}`),
  ];

  const innerException: Details[] = [];
  const addInner = (words: Masked, row: Row | undefined, step: string): void => {
    if (!row || room.left-- <= 0) return;
    const { details, lines: more } = reportOf(row, path && path + step, room);
    innerException.push(details);
    const places = childrenOf(named(childrenOf(row), '<traceback>')).map((place) => masked`at ${wordsOf(place)}`);
    const title = details.message ? masked`${row.type}: ${details.message}` : row.type;
    lines.push(masked`${words} ${title}`, ...[...places, ...more].map(indented));
  };
  const size = sizeOf(members?.children ?? []);
  for (const [index, member] of childrenOf(members).entries())
    addInner(
      masked`Member ${index + 1} of ${size}:`,
      member,
      `.exceptions${formatWatchStep({ kind: 'index', index })}`,
    );
  addInner(masked`Caused by`, named(fields, '__cause__'), '.__cause__');
  addInner(masked`While handling`, named(fields, '__context__'), '.__context__');

  const parts = heading ? [heading] : error.children ? childrenOf(named(fields, 'args')) : [error];
  const details = {
    typeName: error.type,
    message: joined(parts.map(wordsOf), masked`, `),
    evaluateName: path,
    stackTrace: joined(childrenOf(named(fields, '<traceback>')).map(wordsOf), masked`\n`) || undefined,
    innerException: innerException.length > 0 ? innerException : undefined,
  };
  return { details, lines };
}

function problemLine(problem: Row): Masked {
  const [place, message] = childrenOf(problem).map(wordsOf);
  return place ? masked`${place}: ${message ?? masked``}` : (message ?? problem.value);
}
