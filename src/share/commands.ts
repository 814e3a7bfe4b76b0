/** `report` and `export`. They read the trace alone, and give an exit code. */
import { pipeline } from 'node:stream/promises';
import { counted } from '../../worker/protocol/calls';
import { TraceFile } from '../../worker/protocol/trace/reader';
import { asTextLine } from '../client/plain-text';
import { messageOf } from '../failures';
import { writeWhole } from './files';
import { batchesOf, jsonOf } from './otlp';
import { Receiver } from './receiver';
import { reportOf } from './report';

export interface ExportOptions {
  out?: string;
  endpoint?: string;
  content: boolean;
}

const tell = (text: string): void => void process.stderr.write(`${asTextLine(text)}\n`);

export function writeReport(path: string, out: string): Promise<number> {
  return withTrace(path, async (trace) => {
    await writeWhole(out, ['.html', '.htm'], reportOf(trace));
    tell(`Wrote ${out}, with ${counted(trace.callIds.length, 'model call')}.`);
  });
}

export function exportTrace(path: string, { out, endpoint, content }: ExportOptions): Promise<number> {
  return withTrace(path, async (trace) => {
    const batches = batchesOf(trace, content);
    if (endpoint !== undefined) {
      const receiver = new Receiver(endpoint, tell);
      for (const batch of batches) await receiver.send(batch);
      tell(`Sent ${counted(receiver.accepted, 'span')} to ${receiver.name}, as trace ${trace.run.id}.`);
    } else if (out !== undefined) {
      await writeWhole(out, ['.json', '.jsonl'], jsonOf(batches));
      tell(`Wrote ${out}, with ${counted(trace.callIds.length, 'model call')}.`);
    } else await pipeline(jsonOf(batches), process.stdout);
  });
}

async function withTrace(path: string, share: (trace: TraceFile) => Promise<void>): Promise<number> {
  let trace: TraceFile | undefined;
  try {
    trace = new TraceFile(path);
    trace.notes.forEach(tell);
    await share(trace);
    return 0;
  } catch (error) {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') tell(`error: ${messageOf(error)}`);
    return 1;
  } finally {
    trace?.close();
  }
}
