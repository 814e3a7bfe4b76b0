/** Follows a run to the place where the last one stood, and knows how near it came. */
import { basename } from 'node:path';
import { getOrCreate, memoized } from '../../../base/maps';
import type { Secrets } from '../../../base/secrets';
import { innerStatements } from '../../../grammar/stoppable-lines';
import type * as tree from '../../../grammar/tree';
import type { Eventually } from '../../eventually';
import { type Activation, isRoot, type Place, type Site, stackOf } from '../../interpreter/state';
import { MAIN_LANE, type ModelBoundary } from '../../protocol/messages';
import type { ReturnPoint, Step } from '../../protocol/returning';
import { readPythonVariables } from '../python-frames';
import { type CallCounts, kediCaller, passesOf } from './call-counts';
import { framesOf } from './marking';
import { localsOf, markOf } from './python-marks';

const OFF_THE_WAY = -1;
const QUOTED_CHARS = 80;

const lastLineOf = memoized((statement: tree.Statement): number =>
  innerStatements(statement).reduce((last, inner) => Math.max(last, lastLineOf(inner)), statement.line),
);

/** `missed` means that the run has gone past the place. */
export type Progress = 'arrived' | 'missed' | undefined;

export class WayBack {
  private readonly levels = new WeakMap<Activation, number>();
  private readonly last: Step;
  /** The latest statement that could have led to the place, in the deepest frame that is on the way. */
  private nearest: { level: number; site: Site; holdsPlace: boolean } | undefined;
  /** The statement has begun, and its call may come to the boundary on another lane. */
  private awaitsCall = false;
  /** Python has come to the line, but in another pass. */
  private hasSeenLine = false;

  constructor(
    private readonly point: ReturnPoint,
    private readonly counts: CallCounts,
    private readonly secrets: Secrets,
  ) {
    this.last = point.steps.at(-1) as Step;
  }

  /** Those that Python has to report, as if they had breakpoints. */
  get pythonLines(): { path: string; lines: number[] } | undefined {
    const { path, line, isPython } = this.last;
    // Comments, a docstring and the rest of the signature lie before the first statement.
    const length = this.point.isStart ? 200 : 1;
    return isPython ? { path, lines: Array.from({ length }, (_, at) => line + at) } : undefined;
  }

  /** Before a line of Kedi or of Python. */
  progressAt(site: Site): Eventually<Progress> {
    const { steps, isStart, boundary, isInOrder } = this.point;
    const { activation } = site.scope;
    if (activation.isPython) return this.progressInPython(site);
    const level = this.levelOf(activation);
    const step = steps[level];
    if (!step) return undefined;
    if (step === this.last && isStart) return 'arrived';

    const order = compare(passesOf(site.scope), step.passes);
    if (order === 0 && site.at.line <= step.line) this.noteNear(site, level, step);
    if (step === this.last && this.standsAt(site, level)) {
      if (!boundary) return 'arrived';
      this.awaitsCall = true;
    }
    const isPast = order >= 0 && site.at.line > step.line;
    return isPast && isInOrder && site.lane.id === MAIN_LANE && !this.awaitsCall ? 'missed' : undefined;
  }

  /** `inModel` is the site of the model's frame. */
  isAtBoundary(inModel: Site, boundary: ModelBoundary): boolean {
    const statement = kediCaller(inModel.scope.activation);
    const wanted = this.point.boundary;
    // After the edit, the answer may be accepted.
    const isDue = boundary === wanted || (wanted === 'model_rejected' && boundary === 'model_result');
    return isDue && !!statement && this.standsAt(statement, this.point.steps.length - 1);
  }

  /** Python's passes are not counted, so an earlier one with the same values is taken for the place. */
  describeDoubt(): string | undefined {
    if (!this.markedNames) return undefined;
    return `In Python, this is the first pass with the same ${this.markedNames}. If that repeats, yours may be a later one.`;
  }

  /** `failed` is the site of an error that came first. */
  describeMiss(failed?: Site): string {
    const { steps, isStart } = this.point;
    const { name, path, line } = this.last;
    const passes = (isStart ? steps.slice(0, -1) : steps).flatMap((step) => step.passes);
    const place = isStart ? `the start of ${name}` : `${basename(path)}:${line}`;
    const missed = `The run did not come back to ${place}${passes.length > 0 ? ` in pass ${passes.join(', ')}` : ''}.`;
    if (failed)
      return `${missed} It diverged at ${basename(failed.scope.activation.module.source.path)}:${failed.at.line}, with an error.`;
    const values = this.hasSeenLine ? ` Python never came there with the same ${this.markedNames}.` : '';
    if (!this.nearest) return missed + (values || ' It diverged before any statement on the way there.');
    const { scope, at } = this.nearest.site;
    const { source } = scope.activation.module;
    const text = this.secrets.mask(source.text.split(/\r\n|\r|\n/)[at.line - 1]?.trim() ?? '').slice(0, QUOTED_CHARS);
    return `${missed}${values} It diverged at ${basename(source.path)}:${at.line}: ${text}`;
  }

  private get markedNames(): string {
    return [...new Set(this.point.steps.flatMap((step) => Object.keys(step.marks)))].join(', ');
  }

  private noteNear(site: Site, level: number, step: Step): void {
    const { nearest } = this;
    if (nearest && nearest.level > level) return;
    const statement = site.at as tree.Statement;
    const holdsPlace = lastLineOf(statement) >= step.line;
    if (holdsPlace || statement.kind === 'return' || nearest?.level !== level || !nearest.holdsPlace)
      this.nearest = { level, site, holdsPlace };
  }

  /** The index of the step that is this Kedi frame. */
  private levelOf(activation: Activation): number {
    return getOrCreate(this.levels, activation, () => {
      const caller = kediCaller(activation);
      const isOutermost = !caller || isRoot(caller);
      const level = isOutermost ? 0 : this.levelOf(caller.scope.activation) + 1;
      const step = this.point.steps[level];
      if (!step || step.isPython || (!isOutermost && !this.standsAt(caller, level - 1))) return OFF_THE_WAY;
      return isFrame(activation, step) && this.counts.of(activation) === step.call ? level : OFF_THE_WAY;
    });
  }

  private standsAt({ scope, at }: Place, level: number): boolean {
    const step = this.point.steps[level];
    return (
      at.line === step?.line &&
      this.levelOf(scope.activation) === level &&
      passesOf(scope).join() === step.passes.join()
    );
  }

  private progressInPython(site: Site): Eventually<Progress> {
    const { steps, isStart } = this.point;
    const stack = stackOf(site);
    const frames = framesOf(stack);
    const isThere = (step: Step, level: number): boolean => {
      const place = stack[frames[level] as number] as Place;
      if (!step.isPython) return this.standsAt(place, level);
      return (
        isFrame(place.scope.activation, step) && (place.at.line === step.line || (step === this.last && !!isStart))
      );
    };
    if (frames.length !== steps.length || !steps.every(isThere)) return undefined;
    this.hasSeenLine = true;
    return readPythonVariables(site).then(async () => {
      const locals = await localsOf(site, this.secrets);
      const hasMarks = ({ marks }: Step, level: number): boolean =>
        Object.entries(marks).every(([name, mark]) => {
          const row = locals[frames[level] as number]?.get(name);
          // An edit may have renamed it.
          return !row || markOf(row) === mark;
        });
      return steps.every(hasMarks) ? 'arrived' : undefined;
    });
  }
}

function isFrame({ name, module, isPython }: Activation, step: Step): boolean {
  return name === step.name && module.source.path === step.path && isPython === step.isPython;
}

/** By the first pass in which they differ. */
function compare(passes: number[], wanted: number[]): number {
  const at = passes.findIndex((pass, index) => index < wanted.length && pass !== wanted[index]);
  return at < 0 ? 0 : (passes[at] as number) - (wanted[at] as number);
}
