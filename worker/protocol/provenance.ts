/** Where a value came from, and which values a variable took: the requests `kediWhy` and `kediValueHistory`. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Outgoing } from '../../base/masked';

export type LinkKind =
  | 'assignment'
  | 'argument'
  | 'item'
  | 'change'
  | 'return'
  | 'branch'
  | 'answer'
  | 'prompt'
  | 'instructions'
  | 'tool'
  | 'input'
  | 'debugger';

/** One thing that happened on the way to a value. */
export interface Link {
  id: number;
  kind: LinkKind;
  /** Such as `total`, `price() returned` or `answer of call 2`. */
  title: string;
  /** On one line. */
  value?: string;
  source?: Dap.Source;
  line?: number;
  /** That line of the source. */
  code?: string;
  /** For `kediGoTo`. */
  moment?: number;
  /** The id of the model call that it is part of. */
  call?: number;
  /** Why it may not have contributed, or may have come about elsewhere. */
  guess?: string;
  /** The ids of the links that it came from. */
  from: number[];
  /** Some of `from` are not in this reply. Ask for them with its id as `link`. */
  hasMore?: boolean;
}

/** Such as `total = 12` or `price() returned 4`. */
export function statementOf({ kind, title, value }: Link): string {
  if (value === undefined) return title;
  const isSaid = kind === 'answer' || kind === 'prompt' || kind === 'instructions' || kind === 'tool';
  return `${title}${isSaid ? ':' : kind === 'return' ? '' : ' ='} ${value}`;
}

/** A variable: by name in a frame, or as a row of a container. A field or an item stands for its whole variable. */
export interface VariableArguments {
  expression?: string;
  frameId?: number;
  variablesReference?: number;
  name?: string;
  count?: number;
}

export interface WhyArguments extends VariableArguments {
  /** In place of a variable: the id of a link to go on from. */
  link?: number;
}

export interface WhyBody {
  /** The nearest ones, newest first. */
  links: Link[];
  note?: string;
}

export interface ValueHistoryArguments extends VariableArguments {
  before?: number;
}

export interface ValueHistoryBody extends WhyBody {
  /** Present if there are older values, which a request with it gives. */
  before?: number;
}

/** What the worker is asked. `frame` counts from the innermost. */
export interface ProvenanceQuery extends Pick<WhyArguments & ValueHistoryArguments, 'link' | 'before'> {
  kind: 'why' | 'history';
  frame: number;
  name: string;
  /** The file's own variable, even where the frame has one of that name. */
  isTopLevel?: boolean;
  count: number;
}

/** The supervisor spells the place, and adds its code. */
export type FoundLink = Outgoing<Omit<Link, 'source' | 'code' | 'line'> & { path: string; line: number }>;

export interface Provenance extends Outgoing<Omit<ValueHistoryBody, 'links'>> {
  links: FoundLink[];
}
