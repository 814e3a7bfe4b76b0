import { basename } from 'node:path';
import { programOfPython } from '../../grammar/docstrings';
import { parse } from '../../grammar/parse';
import type { Program } from '../../grammar/tree';
import { siteAt } from '../inspector/history/past';
import { dataOf } from '../inspector/provenance/marks';
import { Describer, PastObject } from '../inspector/snapshots/describing';
import { toolSite } from '../inspector/snapshots/model-scopes';
import { Lane, type LaneHost, Module, Modules, type Site } from '../interpreter/state';
import type { Json } from '../models/request';
import type { CallRecord } from '../protocol/calls';
import type { ErrorEntry, SourceEntry } from '../protocol/history/entries';
import type { EventId, HistoryEvent } from '../protocol/history/events';
import { History } from '../protocol/history/history';
import type { RecordedSource } from '../protocol/messages';
import { TraceFile } from '../protocol/trace/reader';
import type { Value } from '../python';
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
    const site = siteAt(this.history, event, lane, this.modules, withAnswers);
    const asked = event.kind === 'mark' ? dataOf(event, 'tool_call') : undefined;
    const tool = asked && this.file.call(asked.call)?.tools[asked.position];
    if (!tool) return site;
    // As in a live run, a tool's arguments are the locals of a frame of its own.
    const describer = new Describer(NO_PYTHON, 0);
    const given = Object.entries((typeof tool.arguments === 'object' && tool.arguments) || {});
    const values = given.map(([name, data]): [string, Value] => [
      name,
      new PastObject(() => describer.describe(data as Json)),
    ]);
    return toolSite(site, tool.name, undefined, { text: '', data: {}, values });
  }

  /** A file that the trace lacks is an empty one. */
  pathOf(recorded: string): string {
    const path = this.paths.of(recorded);
    if (this.modules.has(path)) return path;
    const { text = '', isPython, isLibrary } = this.file.sources.get(recorded) ?? {};
    addModule(this.modules, { path, text, isPython, isLibrary });
    return path;
  }

  private callAt(call: CallRecord | undefined): CallRecord | undefined {
    return call && { ...call, path: this.pathOf(call.path) };
  }
}

/** Its text is parsed only if something needs the tree. */
export function addModule(modules: Modules, file: Omit<SourceEntry, 'kind'>): Module {
  const { path, text, isPython } = file;
  let program: Program | undefined;
  const source = {
    ...file,
    get program(): Program {
      return (program ??= isPython ? programOfPython(text) : parse(text, basename(path)).program);
    },
  };
  return new Module(source, modules);
}
