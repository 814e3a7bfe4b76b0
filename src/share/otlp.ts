/** A run's spans as OpenTelemetry's encoders take them, in batches of a size that receivers accept. */
import { createHash } from 'node:crypto';
import {
  type Attributes,
  type HrTime,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
} from '@opentelemetry/api';
import { addHrTimes, millisToHrTime } from '@opentelemetry/core';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { name as debuggerName } from '../../package.json';
import type { TraceFile } from '../../worker/protocol/trace/reader';
import { fileNameOf, inertJson } from './files';
import { type RunSpan, runSpansOf } from './gen-ai';

export type Batch = Parameters<typeof JsonTraceSerializer.serializeRequest>[0];

const BATCH_SPANS = 512;
/** Far below the 20 MiB that OTLP suggests for a request, however the characters are encoded. */
const BATCH_CHARS = 1024 * 1024;

export function* batchesOf(trace: TraceFile, withContent: boolean): Iterable<Batch> {
  const convert = converterOf(trace, withContent);
  let batch: Batch = [];
  let chars = 0;
  for (const span of runSpansOf(trace)) {
    const converted = convert(span);
    const size = Object.values(converted.attributes).join().length + (converted.status.message?.length ?? 0);
    if (batch.length === BATCH_SPANS || (batch.length > 0 && chars + size > BATCH_CHARS)) {
      yield batch;
      [batch, chars] = [[], 0];
    }
    batch.push(converted);
    chars += size;
  }
  yield batch;
}

/** One request's JSON on one line, in parts. */
export function* jsonOf(batches: Iterable<Batch>): Iterable<string> {
  let before = '{"resourceSpans":[';
  for (const batch of batches) {
    const json = new TextDecoder().decode(JsonTraceSerializer.serializeRequest(batch));
    const { resourceSpans } = JSON.parse(json) as { resourceSpans: [object] };
    yield before + inertJson(JSON.stringify(resourceSpans[0]));
    before = ',';
  }
  yield ']}\n';
}

/** Ids follow from the run's, so a receiver can tell a second export for the same run. */
function converterOf({ run }: TraceFile, withContent: boolean): (span: RunSpan) => Batch[number] {
  const resource = resourceFromAttributes(usable({ 'service.name': fileNameOf(run.program) }));
  const instrumentationScope = { name: debuggerName, version: run.debugger };
  const timeAt = (ms: number): HrTime => addHrTimes(millisToHrTime(run.startedAt), millisToHrTime(ms));
  const contextOf = (key: string): SpanContext => ({
    traceId: run.id,
    spanId: createHash('sha256').update(`${run.id}/${key}`).digest('hex').slice(0, 16),
    traceFlags: TraceFlags.SAMPLED,
  });
  const content = <Text>(text: Text): Text | undefined => (withContent ? text : undefined);

  return ({ key, name, kind = SpanKind.INTERNAL, startedMs, endedMs, error, exceptions = [], ...span }) => {
    const context = contextOf(key);
    const parent = key.split('/').slice(0, -1).join('/');
    return {
      name: name.toWellFormed(),
      kind,
      spanContext: () => context,
      parentSpanContext: parent ? contextOf(parent) : undefined,
      startTime: timeAt(startedMs),
      endTime: timeAt(endedMs),
      duration: millisToHrTime(endedMs - startedMs),
      status: error
        ? { code: SpanStatusCode.ERROR, message: content(error.message.toWellFormed()) }
        : { code: SpanStatusCode.UNSET },
      attributes: usable({ ...span.attributes, ...content(span.content), 'error.type': error?.type }),
      events: exceptions.map(({ type, message, traceback }) => ({
        name: 'exception',
        time: timeAt(endedMs),
        attributes: usable({
          'exception.type': type,
          ...content({ 'exception.message': message, 'exception.stacktrace': traceback }),
        }),
      })),
      links: [],
      ended: true,
      resource,
      instrumentationScope,
      droppedAttributesCount: 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
    };
  };
}

/** Leaves out what is not known. Half a surrogate pair, which Python's texts may hold, would fail the whole request. */
function usable(attributes: Attributes): Attributes {
  const known = Object.entries(attributes).filter(([, value]) => value !== undefined && value !== '');
  return Object.fromEntries(
    known.map(([key, value]) => [key, typeof value === 'string' ? value.toWellFormed() : value]),
  );
}
