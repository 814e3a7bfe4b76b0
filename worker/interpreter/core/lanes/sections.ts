/**
 * Keeps concurrent work from losing updates of the variables that it shares.
 *
 * A section is a stretch of work that must take effect as if it ran alone. It joins the order when it first uses a
 * variable that it or one like it may rebind. From then on it uses a variable only once no earlier section may still
 * make a conflicting use of it. So the result is that of running them one at a time in that order, all other work
 * overlaps, and since waits only point backwards they form no circle.
 *
 * One kind of wait points forwards: a section may wait for a model whose tool has yet to join the order. That tool
 * goes ahead. If it then rebinds a variable in the middle of an update that did not itself make the call, or a use was
 * not foreseen, the run fails.
 */
import { basename } from 'node:path';
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import type { Eventually } from '../../../eventually';
import type { Access, Binding, Lane, Moment, Section, SectionKind, Site, Uses } from '../../state';
import type { Interrupts } from './interrupts';
import { type FutureUses, hasWrite, union } from './uses';

interface Read {
  site: Site;
  /** The section's count of reads when it last read this variable. */
  readCount: number;
  /** Where another section has rebound the variable since. */
  overwritten?: { site: Site; by: Section };
}

interface Wait {
  section: OpenSection;
  binding: Binding;
  access: Access;
  resume(): void;
}

/** The sections of one run. */
export class Sections {
  readonly open = new Set<OpenSection>();
  /** Those that have joined the order, earliest first. */
  readonly order = new Set<OpenSection>();
  readonly waits = new Set<Wait>();
  /** Set once a procedure has been offered to a model. */
  expectsTools = false;
  private readonly warned = new Set<string>();

  constructor(
    readonly interrupts: Interrupts,
    private readonly warn: (text: string) => void,
  ) {}

  /** Runs `work` as a section on the lane of `site`. `shared` has the uses of it and of all that run beside it. */
  async run<Result>(
    kind: SectionKind,
    site: Site,
    future: FutureUses,
    shared: Uses,
    work: () => Eventually<Result>,
  ): Promise<Result> {
    const { lane } = site;
    const outer = lane.section;
    const parent = kind === 'tool' ? undefined : outer?.kind === 'statement' ? outer.parent : outer;
    const section = (lane.section = new OpenSection(this, kind, site, future, shared, parent));
    try {
      return await work();
    } finally {
      lane.section = outer;
      section.close();
    }
  }

  /** To be called whenever a section may have stopped being in another's way. */
  resumeWaits(): void {
    for (const wait of this.waits) if (!wait.section.isBlocked(wait.binding, wait.access)) wait.resume();
  }

  warnOfRace(site: Site, name: string): void {
    const key = `${site.scope.activation.module.source.path}\0${name}`;
    if (this.warned.has(key)) return;
    this.warned.add(key);
    this.warn(
      `${placeOf(site)}: warning: concurrent work updates '${name}' here. This debugger makes such updates one at a ` +
        'time, but Kedi does not, so this program may race there.\n',
    );
  }
}

class OpenSection implements Section {
  /** What it may still use. */
  private ahead: Uses;
  readonly ordersAny: boolean;
  private readonly reads = new WeakMap<Binding, Read>();
  /** Its lanes that wait for a variable. */
  private waitCount = 0;
  private readCount = 0;

  /** `shared` has what it and the sections beside it may use. `parent` waits for it, and foresees its uses too. */
  constructor(
    private readonly sections: Sections,
    readonly kind: SectionKind,
    private readonly site: Site,
    private readonly future: FutureUses,
    private readonly shared: Uses,
    readonly parent: Section | undefined,
  ) {
    this.ahead = future.all;
    this.ordersAny = parent?.ordersAny === true || hasWrite(shared);
    this.sections.open.add(this);
  }

  reach(site: Site, statement: tree.Statement): void {
    const ahead = site.scope.activation === this.site.scope.activation && this.future.from?.get(statement);
    if (!ahead) return;
    this.ahead = ahead;
    this.sections.resumeWaits();
  }

  now(): Moment {
    return { section: this, readCount: this.readCount };
  }

  close(): void {
    this.sections.open.delete(this);
    this.sections.order.delete(this);
    this.sections.resumeWaits();
  }

  orders(binding: Binding): boolean {
    return this.shared.get(binding) === 'write' || this.parent?.orders(binding) === true;
  }

  usesAhead(): Uses {
    return this.parent ? union([this.ahead, this.parent.usesAhead()]) : this.ahead;
  }

  waitFor(site: Site, name: string | undefined, binding: Binding, access: Access): Promise<void> | undefined {
    const above = this.parent?.waitFor(site, name, binding, access);
    if (above) return above.then(() => this.waitFor(site, name, binding, access));
    // A thread of the program's may outlive the section that started it.
    if (this.shared.get(binding) !== 'write' || !this.sections.open.has(this)) return undefined;
    this.sections.order.add(this);
    return this.isBlocked(binding, access) ? this.wait(site.lane, name, binding, access) : undefined;
  }

  noteUse(site: Site, name: string, binding: Binding, access: Access): void {
    this.parent?.noteUse(site, name, binding, access);
    const read = this.reads.get(binding);
    const { overwritten } = read ?? {};
    if (overwritten && (access === 'write' || (this.kind === 'body' && overwritten.by.kind === 'body'))) {
      throw new KediError(
        'RuntimeError',
        `'${name}' was read at ${placeOf((read as Read).site)}, and concurrent work has since rebound it at ` +
          `${placeOf(overwritten.site)}, so these updates cannot be kept in order. Keep a result for each run and ` +
          'combine them afterwards, or set KEDI_PARALLEL=0',
      );
    }
    if (access === 'read') return void this.reads.set(binding, { site, ...read, readCount: ++this.readCount });

    this.reads.delete(binding);
    const isMapBody = this.site.lane.kind === 'kedi-map' && this.kind === 'body';
    if (read && isMapBody && this.shared.has(binding)) this.sections.warnOfRace(site, name);
    for (const other of this.sections.open) {
      if (!this.isBeside(other)) continue;
      const theirs = other.reads.get(binding);
      if (theirs && !this.follows(other, theirs)) theirs.overwritten ??= { site, by: this };
      if (read && other.future.all.has(binding)) this.sections.warnOfRace(site, name);
    }
  }

  /** Whether it must let another section finish with the variable first. */
  isBlocked(binding: Binding, access: Access): boolean {
    let isEarlier = true;
    /** Whether one so far may be waiting for this one, and so may any that stands behind it. */
    let isAwaited = false;
    for (const other of this.sections.order) {
      if (other === this) isEarlier = false;
      const awaitsThis = this.kind !== 'body' && other.mayWaitFor(this);
      isAwaited ||= awaitsThis;
      const theirs = other.ahead.get(binding);
      if (!theirs || (theirs === 'read' && access === 'read') || !this.isBeside(other)) continue;
      if (isEarlier ? !awaitsThis && !(isAwaited && other.waitCount > 0) : other.isMidUpdate(binding)) return true;
    }
    return false;
  }

  /** Whether it is a tool of a call that `other` made after the read. One at a time, it would come there too. */
  private follows(other: OpenSection, read: Read): boolean {
    const { madeAt } = this.site.lane;
    return madeAt?.section === other && madeAt.readCount >= read.readCount;
  }

  private isBeside({ parent, site: { lane } }: OpenSection): boolean {
    return parent === this.parent && !lane.worksFor(this.site.lane) && !this.site.lane.worksFor(lane);
  }

  /** Whether it has gone ahead of its turn with the variable, and will finish without help. */
  private isMidUpdate(binding: Binding): boolean {
    return this.kind !== 'body' && this.reads.has(binding) && this.site.lane.waits + this.waitCount === 0;
  }

  private mayWaitFor({ kind, site }: OpenSection): boolean {
    const { lane } = this.site;
    // A statement beside a body is on a thread of the program's, which the body's Python may be joining.
    return lane.waits > 0 || site.lane.worksFor(lane) || (this.kind === 'body' && kind === 'statement');
  }

  private async wait(lane: Lane, name: string | undefined, binding: Binding, access: Access): Promise<void> {
    const { waits } = this.sections;
    const { signal, listener } = lane;
    signal?.throwIfAborted();
    const ended = listener?.waitStarted(lane, `Waiting for its turn at ${name ? `[${name}]` : 'a lock'}`);
    let resume!: () => void;
    const turn = new Promise<void>((resolve) => {
      resume = (): void => {
        if (!waits.delete(wait)) return;
        this.waitCount--;
        signal?.removeEventListener('abort', resume);
        resolve();
      };
      const wait = { section: this, binding, access, resume };
      waits.add(wait);
      this.waitCount++;
      signal?.addEventListener('abort', resume);
      this.sections.resumeWaits();
    });
    try {
      await this.sections.interrupts.during(lane, turn);
    } finally {
      resume();
      ended?.();
    }
    signal?.throwIfAborted();
  }
}

function placeOf({ scope, at }: Site): string {
  return `${basename(scope.activation.module.source.path)}:${at.line}`;
}
