/** An event as a link: what it shows, and which events it came from. */
import { memoized } from '../../../base/maps';
import { masked, type Masked } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import { MODEL_FRAME, type Module, PROGRAM_FRAME, type Site } from '../../interpreter/state';
import { artifactEventText } from '../../protocol/artifacts';
import type { CallEvent, EventId, HistoryEvent, MarkEvent, PastScope, ValueEvent } from '../../protocol/history/events';
import type { History } from '../../protocol/history/history';
import { displayOf, literalOf, type PreviewLimits } from '../../protocol/previews';
import type { FoundLink } from '../../protocol/provenance';
import { RowMaker } from '../../protocol/rows';
import { redactedAnswer } from '../../protocol/shown-text';
import type { Row } from '../../protocol/snapshot';
import type { Description } from '../../python';
import { describePast } from '../history/past';
import { describeScalar } from '../snapshots/describing';
import type { LinkedCall } from './call-origins';
import { dataOf } from './marks';
import { flowOf } from './python-flow';

export interface LinkSource {
  site: Site;
  history: History;
  secrets: Secrets;
  calls: { get(id: number): LinkedCall | undefined };
}

type Content = Pick<FoundLink, 'kind' | 'title' | 'value' | 'call' | 'guess'> & { path?: string; line?: number };

const PREVIEW: PreviewLimits = { items: 12, chars: 160, itemChars: 200 };
/** How far from its call's end a capture's value is looked for, and how far back a query's result. */
const NEAR_EVENTS = 20_000;

const FENCE = '```';

const linesOf = memoized(({ source }: Module) => source.text.split('\n'));

const IN_PLACE = masked`Python changed it in place, here or earlier under another name.`;
const IN_PYTHON = masked`Python's own lines are not followed. It had this value here.`;

export const isBlock = ({ parent, frame }: PastScope): boolean => parent?.frame === frame;

export const outermostOf = (scope: PastScope): PastScope =>
  isBlock(scope) ? outermostOf(scope.parent as PastScope) : scope;

/** Whether it gave its variable a value, as opposed to logging that value again. */
export const isChange = ({ how, owner }: ValueEvent): boolean =>
  how !== 'touched' && how !== 'answered' && (how !== 'seen' || owner.frame.isPython);

export class Links {
  private readonly maker: RowMaker<unknown>;

  constructor(private readonly source: LinkSource) {
    this.maker = new RowMaker(source.secrets, false);
  }

  /** The event that a cause stands for. `effect` is what names it. Undefined once it is no longer kept. */
  resolve(id: EventId, effect?: HistoryEvent): HistoryEvent | undefined {
    const { history, calls } = this.source;
    let event = history.event(id);
    while (event?.kind === 'value' && !isChange(event)) {
      const before = event.how === 'touched' ? (event.from[0] ?? event.previous) : event.previous;
      event = before < event.id ? history.event(before) : undefined;
    }
    if (event?.kind === 'scope' && event.pass > 0) {
      // A pass of a loop over items begins with its variable.
      const next = history.event(event.id + 1);
      if (next?.kind === 'value' && next.owner.id === event.id && next.statement === event.statement) return next;
    }
    if (event?.kind !== 'call' || event.phase === 'ended' || !effect) return event;
    // What is part of a call comes from its prompt, and all else from its answer.
    const isOwnEnd = effect.kind === 'call' && effect.call === event.call;
    const ended = isOwnEnd || isInModel(effect) ? undefined : calls.get(event.call)?.ended;
    return (ended !== undefined && history.event(ended)) || event;
  }

  /** `~id` marks a guess. */
  causesOf(event: HistoryEvent): number[] {
    if (event.kind === 'statement' || (event.kind === 'mark' && event.name === 'input')) return [];
    if (event.kind === 'value' && event.how === 'seen') return this.queryBehind(event);
    if (event.kind === 'value' && event.how === 'set') return [...event.from];
    const isPartOfCall =
      (event.kind === 'call' && event.phase === 'ended') || (event.kind === 'mark' && event.name === 'tool');
    return [...event.from, ...(isPartOfCall ? [] : branchAround(event.scope))];
  }

  linkOf(event: HistoryEvent): Omit<FoundLink, 'from'> {
    const { id, line, scope } = event;
    return {
      id,
      moment: id,
      path: scope.frame.path,
      line: Math.max(1, this.lineInFence(event) ?? line),
      ...this.contentOf(event),
    };
  }

  /** A fence writes its variables back as one statement. This is its line that made the value, if only one can have. */
  private lineInFence(event: HistoryEvent): number | undefined {
    if (event.kind !== 'value' || (event.how !== 'assigned' && event.how !== 'mutated')) return undefined;
    const module = this.source.site.scope.modules.get(event.scope.frame.path);
    const lines = module ? linesOf(module) : [];
    if (lines[event.line - 1]?.trim() !== FENCE) return undefined;
    const found: number[] = [];
    for (let at = event.line; at < lines.length && lines[at]?.trim() !== FENCE; at++) {
      if (!lines[at]?.includes(event.name)) continue;
      const { assigned, changed } = flowOf(lines[at] as string, () => false);
      if (changed.has(event.name) || assigned.has(event.name)) found.push(at + 1);
    }
    return found.length === 1 ? found[0] : undefined;
  }

  private contentOf(event: HistoryEvent): Content {
    const { name } = event.scope.frame;
    switch (event.kind) {
      case 'value':
        return this.variable(event);
      case 'return':
        return {
          kind: 'return',
          title: masked`${this.mask(name)}() returned`,
          value: this.show(name, describePast(event)),
        };
      case 'scope':
        return condition(!event.isElse);
      case 'call':
        return this.call(event);
      case 'mark':
        return this.mark(event);
      case 'statement':
        return { kind: 'input', title: masked`statement` };
    }
  }

  private variable(event: ValueEvent): Content {
    const { how, owner, scope, capture } = event;
    const name = this.mask(event.name);
    const shown = { value: this.show(event.name, describePast(this.answered(event))), call: capture?.callId };
    if (how === 'mutated') return { ...shown, kind: 'change', title: name, guess: IN_PLACE };
    if (how === 'set') return { ...shown, kind: 'debugger', title: masked`${name}, set in the debugger` };
    if (how === 'seen') return { ...shown, kind: 'assignment', title: name, guess: IN_PYTHON };
    if (how !== 'declared') return { ...shown, kind: 'assignment', title: name };
    if (event.line === 0 && owner.frame.name === PROGRAM_FRAME)
      return { ...shown, kind: 'input', title: masked`${name}, given at the launch` };
    // An eval's row, or an argument from a caller that has no line, such as a pool of threads.
    if (event.line === 0) {
      const title = masked`${name}, given to ${this.mask(owner.frame.name)}`;
      return { ...shown, kind: 'input', title, ...this.firstPlaceIn(event) };
    }
    if (owner.id === scope.id) return { ...shown, kind: 'assignment', title: name };
    if (isBlock(owner)) return { ...shown, kind: 'item', title: name };
    return { ...shown, kind: 'argument', title: masked`${name} of ${this.mask(owner.frame.name)}()` };
  }

  /** Where the variable's frame went on to run. */
  private firstPlaceIn({ id, owner }: ValueEvent): Pick<Content, 'path' | 'line'> | undefined {
    for (const { id: at, kind, scope, line } of this.source.history.walk(id, 1)) {
      if (at > id + NEAR_EVENTS) break;
      if (kind === 'statement' && outermostOf(scope).id === outermostOf(owner).id)
        return { path: scope.frame.path, line };
    }
    return undefined;
  }

  /** A capture is shown with the answer that it got later. */
  private answered(event: ValueEvent): ValueEvent {
    const { value, capture } = event;
    const ended = value.kind === 'pending' && capture ? this.source.calls.get(capture.callId)?.ended : undefined;
    if (ended === undefined) return event;
    for (const each of this.source.history.walk(ended, 1)) {
      if (each.id > ended + NEAR_EVENTS) break;
      if (each.kind !== 'value' || each.how !== 'answered') continue;
      if (each.capture?.callId === capture?.callId && each.capture?.name === capture?.name) return each;
    }
    return event;
  }

  private call({ call, phase }: CallEvent): Content {
    const { prompt, answer, error, captures = [] } = this.source.calls.get(call) ?? {};
    if (phase === 'made')
      return { kind: 'prompt', title: masked`prompt of call ${call}`, call, value: this.text(prompt) };
    if (answer === undefined)
      return { kind: 'answer', title: masked`call ${call} failed`, call, value: this.text(error) };
    return {
      kind: 'answer',
      title: masked`answer of call ${call}`,
      call,
      value: this.text(answer && redactedAnswer(answer, []), captures),
    };
  }

  private mark(event: MarkEvent): Content {
    const decision = dataOf(event, 'decision');
    if (decision) return condition(decision.holds);
    const instructions = dataOf(event, 'instructions');
    if (instructions) return { kind: 'instructions', title: masked`instructions`, value: this.text(instructions.text) };
    const input = dataOf(event, 'input');
    if (input) {
      const { value, line } = input;
      const title = masked`${this.mask(input.name)}${line ? ', of the prelude' : ''}`;
      const shown = value === undefined ? undefined : this.show(input.name, describeScalar(value));
      return { kind: 'input', title, value: shown, ...(line && { line }) };
    }
    const used = dataOf(event, 'tool');
    if (!used) return { kind: 'input', title: this.mask(event.name) };
    const {
      name: tool = '',
      result,
      error,
      artifacts = [],
    } = this.source.calls.get(used.call)?.tools[used.position] ?? {};
    const notes = this.mask(artifacts.map((event) => `, ${artifactEventText(event)}`).join(''));
    const title = masked`${error === undefined ? 'result' : 'error'} of the tool ${this.mask(tool)}${notes}`;
    return {
      kind: 'tool',
      title,
      call: used.call,
      value: this.text(error ?? (result && redactedAnswer(result, [])), [tool]),
    };
  }

  /** The latest equal value that Kedi returned to Python. */
  private queryBehind(seen: ValueEvent): number[] {
    const { history } = this.source;
    const before = history.event(seen.previous);
    // At an error it was copied again, more fully.
    const copied = before?.kind === 'value' && before.statement === seen.statement ? [seen, before] : [seen];
    const values = copied.map(({ value }) => JSON.stringify(value));
    for (const each of history.walk(seen.id, -1)) {
      if (each.id < seen.id - NEAR_EVENTS) break;
      const isForPython = each.kind === 'return' && each.scope.frame.caller?.scope.frame.isPython;
      if (isForPython && values.includes(JSON.stringify(each.value))) return [~each.id];
    }
    return [];
  }

  /** A text of a call, which any of these names may hide. */
  private text(text: string | undefined, names: string[] = []): Masked | undefined {
    if (text === undefined) return undefined;
    const shown = ['', ...names].map((name) => this.show(name, describeScalar(text)));
    return shown.find((each) => each !== shown[0]) ?? shown[0];
  }

  private show(name: string, description: Description): Masked {
    this.maker.resetBudget();
    const [row] = this.maker.rowsOf({ type: 'dict', children: [[name, 'name', description]] }) as [Row];
    return row.preview === 'arguments' ? displayOf(row) : literalOf(row, PREVIEW);
  }

  private mask(text: string): Masked {
    return this.source.secrets.maskUpTo(text, PREVIEW.itemChars);
  }
}

function condition(holds: boolean): Content {
  return { kind: 'branch', title: masked`condition`, value: masked`${holds ? 'True' : 'False'}` };
}

function isInModel({ scope }: HistoryEvent): boolean {
  let { frame } = scope;
  while (frame.isPython && frame.caller) frame = frame.caller.scope.frame;
  return frame.name === MODEL_FRAME;
}

/** The innermost branch or loop's pass that this scope runs under, in its own frame or a caller's. */
function branchAround(innermost: PastScope): EventId[] {
  for (let scope: PastScope | undefined = innermost; scope; scope = scope.frame.caller?.scope) {
    if (isBlock(scope)) return [scope.id];
  }
  return [];
}
