// `node round_trip.js PYTHON awaited|blocking` prints the microseconds that one line of JSON takes to CPython and back.
import { execFileSync, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const WARM_UP_TRIPS = 10_000;
const TRIPS = 30_000;
const [python, kind] = process.argv.slice(2);

const startPython = (requests, replies) =>
  spawn(python, [join(import.meta.dirname, 'round_trip.py')], {
    stdio: ['ignore', 'ignore', 'inherit', requests, replies],
  });

/** Over the kind of pipe that the worker has to its kernel. A reply is one small write, so it is read whole. */
function awaited() {
  const [requests, replies] = startPython('pipe', 'pipe').stdio.slice(3);
  let deliver;
  replies.on('data', (data) => deliver(data.toString('latin1')));
  const exchange = (line) =>
    new Promise((resolve) => {
      deliver = resolve;
      requests.write(line);
    });
  return { exchange, close: () => requests.destroy() };
}

/** Over named pipes, which Node can read without its event loop. */
function blocking() {
  const folder = mkdtempSync(join(tmpdir(), 'kedi-bench-'));
  const [[requestsOut, requests], [replies, repliesIn]] = ['requests', 'replies'].map((name) => {
    const path = join(folder, name);
    execFileSync('mkfifo', [path]);
    // Opening one end waits for the other, unless something holds both.
    const both = openSync(path, 'r+');
    const ends = [openSync(path, 'r'), openSync(path, 'w')];
    closeSync(both);
    return ends;
  });
  rmSync(folder, { recursive: true });
  startPython(requestsOut, repliesIn);
  for (const theirs of [requestsOut, repliesIn]) closeSync(theirs);
  const buffer = Buffer.alloc(1024);
  const exchange = (line) => {
    writeSync(requests, line);
    return buffer.toString('latin1', 0, readSync(replies, buffer));
  };
  return { exchange, close: () => closeSync(requests) };
}

const { exchange, close } = { awaited, blocking }[kind]();

async function travel(trips) {
  for (let id = 0; id < trips; id++) {
    const reply = JSON.parse(await exchange(`${JSON.stringify({ id, value: 7 })}\n`));
    if (reply.id !== id) throw new Error(`Trip ${id} came back as ${reply.id}.`);
  }
}

await travel(WARM_UP_TRIPS);
const start = performance.now();
await travel(TRIPS);
console.log(((performance.now() - start) * 1000) / TRIPS);
close();
