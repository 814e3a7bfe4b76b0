// A small adapter for the tests of rows. It runs its program through runInTerminal.
import { connect } from 'node:net';

const [host, port] = process.argv[2]?.split(':') ?? [];
const socket = port && connect({ host, port });
const [input, output] = socket ? [socket, socket] : [process.stdin, process.stdout];

let seq = 0;
function send(message) {
  const text = JSON.stringify({ seq: ++seq, ...message });
  output.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
}
const event = (name, body) => send({ type: 'event', event: name, body });

function receive({ type, command, seq: request_seq, arguments: args, success, message }) {
  if (type === 'response') return success || event('output', { output: `${message}\n` });
  if (command === 'die') process.exit(3);
  if (command === 'configurationDone' && process.env.NEVER_CONFIGURED) return event('terminated');
  if (command === 'disconnect') return output.end();
  if (command === 'launch') {
    event('output', { output: `${args.mode} ${args.level} ${JSON.stringify(args.env)} ${host} ${port}\n` });
    const run = (words, env) => ({
      type: 'request',
      command: 'runInTerminal',
      arguments: { cwd: args.cwd, args: words, env },
    });
    send(run(['no-such-command']));
    send(run([process.execPath, args.program, 'a b', '$HOME'], { ...args.env, INHERITED: null }));
    event('initialized');
  }
  send({ type: 'response', command, request_seq, success: true, body: {} });
}

let held = '';
input.setEncoding('latin1').on('data', (text) => {
  held += text;
  for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(held));) {
    const end = header[0].length + Number(header[1]);
    if (held.length < end) return;
    receive(JSON.parse(Buffer.from(held.slice(header[0].length, end), 'latin1')));
    held = held.slice(end);
  }
});
