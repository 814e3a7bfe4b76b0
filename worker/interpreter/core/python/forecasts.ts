/**
 * Folds into a fragment's trip the trips that followed it the last time: its result's validation, a reading for the
 * simple fragments after it, and its loop's next items. None of these runs the program's code, and each answer is a
 * reading, so a wrong forecast costs only time.
 */
import { drop, type ItemsAnswer, type ItemsQuery, type Operations, PyObject, type Value } from '../../../python';
import type { Lane, Site } from '../../state';

/** A part of a forecast that goes unused this often in a row is given up. */
const MAX_UNUSED = 8;

export interface ForecastLoop {
  /** Undefined unless it is under way on this lane. */
  queryAhead(lane: Lane): ItemsQuery | undefined;
  /** `used` is to be called if the first of them is. */
  takeAhead(answer: ItemsAnswer, used: () => void): void;
}

/** One thing that has been wanted after the fragment. */
class Want<Subject> {
  private subject: Subject | undefined = undefined;
  private unused = 0;

  note(subject: Subject): void {
    this.subject = subject;
  }

  /** For a trip that is to bring it. */
  take(): Subject | undefined {
    if (this.subject === undefined || this.unused++ < MAX_UNUSED) return this.subject;
    return (this.subject = undefined);
  }

  readonly used = (): void => void (this.unused = 0);
}

export class Forecast {
  /** Of the fragment that CPython ran last. */
  static latest: Forecast | undefined;

  readonly validator = new Want<Value>();
  /** The names that simple fragments have mentioned. */
  readonly reading = new Want<Set<string>>();
  readonly items = new Want<WeakRef<ForecastLoop>>();
  private readonly names = new Set<string>();

  wantReading(names: string[]): void {
    for (const name of names) this.names.add(name);
    this.reading.note(this.names);
  }

  run(site: Site, request: Parameters<Operations['run']>): Promise<Value[]> {
    const { lane } = site;
    if (lane.section || !lane.bridge.activity.isIdle) return lane.python('run', ...request);
    const [validator, names, loop] = [this.validator.take(), this.reading.take(), this.items.take()?.deref()];
    return validator || names || loop
      ? this.runAndRead(site, request, validator ?? null, names, loop)
      : lane.python('run', ...request);
  }

  private async runAndRead(
    { lane, scope }: Site,
    request: Parameters<Operations['run']>,
    validator: Value,
    names: Set<string> | undefined,
    loop: ForecastLoop | undefined,
  ): Promise<Value[]> {
    const { bridge, thread } = lane;
    const { readings } = bridge;
    const { path } = scope.activation.module.source;
    const objects =
      names && [...names].map((name) => scope.find(name)?.peek).filter((each) => each instanceof PyObject);
    const query = loop?.queryAhead(lane) ?? null;
    readings.expire();
    const [[reply, ahead], version] = await bridge.read(
      thread,
      'runAndRead',
      request,
      path,
      validator,
      objects?.map(({ handle }) => handle) ?? null,
      query,
    );
    if (!ahead) return reply;
    const [valid, [reading, copies], items] = ahead;
    if (version !== readings.version || !reading) {
      [valid, ...(items?.[0] ?? [])].forEach(drop);
      return reply;
    }
    const result = valid ?? reply[0] ?? null;
    objects?.forEach((object, at) => object.adoptCopy(copies[at] ?? object.copy));
    readings.add(path, [...(objects ?? []), result], reading, this.reading.used);
    if (valid) readings.addValid(reply[0] as PyObject, validator, valid, this.validator.used);
    if (items) loop?.takeAhead(items, this.items.used);
    return reply;
  }
}
