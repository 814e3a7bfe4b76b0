import { basename } from 'node:path';
import { programOfPython } from '../../grammar/docstrings';
import { parse } from '../../grammar/parse';
import type { Program } from '../../grammar/tree';
import { siteAt } from '../inspector/history/past';
import { Lane, type LaneHost, Module, Modules, type Site } from '../interpreter/state';
import type { CallRecord } from '../protocol/calls';
import type { ErrorEntry } from '../protocol/history/entries';
import type { EventId, HistoryEvent } from '../protocol/history/events';
import { History } from '../protocol/history/history';
import type { RecordedSource } from '../protocol/messages';
import { TraceFile } from '../protocol/trace/reader';
import { NO_PYTHON } from './no-python';
import { RecordedPaths } from './recorded-paths';

/** A trace's file in the terms of the inspector: a history, modules, sites and calls. */
export class OpenedTrace {
  readonly file: TraceFile;
  readonly history: History;
  readonly modules = new Modules((text) => text);
  /** The program comes first. */
  readonly sources: RecordedSource[];
  /** By the moment of each, in order. */
  readonly errors = new Map<EventId, ErrorEntry>();
  readonly calls = { get: (id: number): CallRecord | undefined => this.callAt(this.file.call(id)) };
  private readonly paths: RecordedPaths;
  private readonly lanes = new Map<number, Lane>();

  constructor(path: string) {
    const file = (this.file = new TraceFile(path));
    this.paths = new RecordedPaths(path);
    this.pathOf(file.run.program);
    for (const recorded of file.sources.keys()) this.pathOf(recorded);
    this.sources = [...this.modules.values()].map(({ source: { path, text, isPython } }) => ({ path, text, isPython }));
    this.history = new History({
      starts: file.starts,
      end: file.end,
      read: (index) => {
        const block = file.read(index);
        return { ...block, paths: block.paths.map((each) => this.pathOf(each)) };
      },
    });
    for (const error of file.entries('error')) this.errors.set(error.moment, error);
  }

  *allCalls(): Iterable<CallRecord> {
    for (const call of this.file.calls()) yield this.callAt(call) as CallRecord;
  }

  siteAt(event: HistoryEvent, withAnswers = false): Site {
    const number = event.lane;
    const lane = this.lanes.get(number) ?? new Lane({ bridge: NO_PYTHON } as LaneHost, number, '');
    this.lanes.set(number, lane);
    return siteAt(this.history, event, lane, this.modules, withAnswers);
  }

  /** A file that the trace lacks is an empty one. */
  pathOf(recorded: string): string {
    const path = this.paths.of(recorded);
    if (this.modules.has(path)) return path;
    const { text = '', isPython, isLibrary } = this.file.sources.get(recorded) ?? {};
    let program: Program | undefined;
    const source = {
      ...{ path, text, isPython, isLibrary },
      get program(): Program {
        return (program ??= isPython ? programOfPython(text) : parse(text, basename(path)).program);
      },
    };
    return new Module(source, this.modules).source.path;
  }

  private callAt(call: CallRecord | undefined): CallRecord | undefined {
    return call && { ...call, path: this.pathOf(call.path) };
  }
}
