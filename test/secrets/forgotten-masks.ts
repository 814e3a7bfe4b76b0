/** Checked by `tsc`, and never run. Each exit takes masked text, and refuses the same message with plain text. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { masked, type Masked } from '../../base/masked';
import type { Connection } from '../../src/adapter/connection';
import { handler } from '../../src/adapter/requests/handler';
import type { resultOf } from '../../src/mcp/tool';
import type { Stop } from '../../worker/protocol/messages';
import type { Row } from '../../worker/protocol/snapshot';

declare const plain: string;
declare const safe: Masked;
declare const connection: Connection;
declare const reply: typeof resultOf;

connection.event<DebugProtocol.OutputEvent>('output', { output: safe });
// @ts-expect-error in an event
connection.event<DebugProtocol.OutputEvent>('output', { output: plain });
// @ts-expect-error in an event that names no type
connection.event('output', { output: plain });
// @ts-expect-error joined to masked text
connection.event<DebugProtocol.OutputEvent>('output', { output: safe + plain });

void connection.ask('kediReadInput', { question: safe });
// @ts-expect-error in a request to the client
void connection.ask('kediReadInput', { question: plain });

handler(z.object({}), () => ({ rows: [{ value: safe, count: 1 }] }));
handler(z.object({}), async () => ({ value: safe }));
// @ts-expect-error deep in a response
handler(z.object({}), () => ({ rows: [{ value: plain, count: 1 }] }));
// @ts-expect-error in a response that comes later
handler(z.object({}), async () => ({ value: plain }));
// @ts-expect-error in data of no known type
handler(z.object({}), () => ({ value: plain as unknown }));

reply(masked`${safe} and ${2} ${'more'}`);
// @ts-expect-error in the MCP tool's reply
reply(plain);
// @ts-expect-error in a template
reply(masked`${safe} and ${plain}`);
// @ts-expect-error in a template within a template
reply(masked`${safe} and ${`the ${plain}` as const}`);

void ({ name: safe, value: safe, type: safe } satisfies Row);
// @ts-expect-error in a row from the worker
void ({ name: safe, value: plain, type: safe } satisfies Row);

void ({ type: safe, message: safe, traceback: safe } satisfies Stop['exception']);
// @ts-expect-error in an error from the worker
void ({ type: safe, message: plain, traceback: safe } satisfies Stop['exception']);
