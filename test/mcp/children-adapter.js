// An adapter whose launch asks for two children: one that refuses, and one that stops at its breakpoint.
import { createServer } from 'node:net';

function serve(input, output) {
  let [seq, held, config, line] = [0, ''];
  const send = (message) => {
    const text = JSON.stringify({ seq: ++seq, ...message });
    output.write(`Content-Length: ${text.length}\r\n\r\n${text}`);
  };
  const receive = ({ type, command, seq: request_seq, arguments: args }) => {
    if (type !== 'request') return;
    if (command === 'launch') config = args;
    line = args?.breakpoints?.[0]?.line ?? line;
    const stackFrames = [{ id: 1, name: `pid${process.pid}`, line, column: 1 }];
    const success = command !== 'launch' || config.name !== 'bad';
    send({ type: 'response', command, request_seq, success, message: 'No.', body: { stackFrames, scopes: [] } });
    if (command === 'launch' && success) send({ type: 'event', event: 'initialized' });
    if (command !== 'configurationDone') return;
    if (config.name) return send({ type: 'event', event: 'stopped', body: { reason: 'breakpoint', threadId: 1 } });
    send({ type: 'event', event: 'output', body: { output: `root pid${process.pid}\n` } });
    for (const name of ['bad', 'good'])
      send({ type: 'request', command: 'startDebugging', arguments: { request: 'launch', configuration: { name } } });
  };
  input.on('error', () => {});
  input.setEncoding('latin1').on('data', (text) => {
    held += text;
    for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(held));) {
      const end = header[0].length + Number(header[1]);
      if (held.length < end) return;
      receive(JSON.parse(held.slice(header[0].length, end)));
      held = held.slice(end);
    }
  });
}

if (process.argv[2]) createServer((socket) => serve(socket, socket)).listen(process.argv[2], '127.0.0.1');
else serve(process.stdin, process.stdout);
