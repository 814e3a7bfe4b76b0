/** Adds released handles to the messages to the kernel. `kedi_kernel/releasing.py` is the other side. */
import { getOrCreate } from '../../base/maps';
import { andFinally, type Eventually } from '../eventually';
import type { Handles } from './handles';
import { drop, hold } from './holds';
import type { PyObject } from './values';

export class Releases {
  private batches = 0;
  /** By thread: the last batch that it has been told of. */
  private readonly told = new Map<number, number>();
  /** By thread: what its unanswered messages name. A release on another channel could overtake them. */
  private readonly underWay = new Map<number, PyObject[][]>();
  private inspections = 0;
  private inspected: PyObject[] = [];

  constructor(private readonly handles: Handles) {}

  /** Where the objects that come from the inspector's thread are to be listed, if an inspection will drop them. */
  get inspectorObjects(): PyObject[] | undefined {
    return this.inspections > 0 ? this.inspected : undefined;
  }

  /**
   * Gives the line for a lane's thread. The kernel reads the message before it releases anything, so a batch may name
   * what the message itself hands over.
   */
  addTo(line: string, thread: number): string {
    const unused = this.handles.hasUnused ? this.handles.takeUnused() : [];
    if (unused.length > 0) this.batches++;
    // A thread of the program's own waits for no batch, since a finalizer may be waiting for that thread.
    else if (thread < 0 || (this.told.get(thread) ?? 0) === this.batches) return line;
    if (thread > 0) this.told.set(thread, this.batches);
    return `[${thread},"releasing",[${unused.join()}],${this.batches},${line}]`;
  }

  /** Holds what a message names until its thread answers. If it never will, they are left to the collector. */
  sent(thread: number, named: PyObject[], willAnswer: boolean): void {
    named.forEach(hold);
    if (willAnswer) getOrCreate(this.underWay, thread, () => []).push(named);
  }

  heardFrom(thread: number): void {
    const waiting = this.underWay.get(thread);
    waiting?.shift()?.forEach(drop);
    if (thread < 0) this.underWay.delete(thread);
  }

  /** What the inspector's thread gives meanwhile is dropped when `work`, and any that overlaps it, is over. */
  inspect<Result>(work: () => Eventually<Result>): Eventually<Result> {
    this.inspections++;
    return andFinally(undefined, work, () => {
      if (--this.inspections === 0) this.inspected.splice(0).forEach(drop);
    });
  }
}
