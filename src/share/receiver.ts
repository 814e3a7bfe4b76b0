/** Posts spans to an OTLP/HTTP receiver, under the variables that OpenTelemetry's own exporters read. */
import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { Dispatcher } from 'undici';
import { limits } from '../../base/limits';
import { prepareNetwork } from '../../base/network/dispatcher';
import { Secrets } from '../../base/secrets';
import { counted } from '../../worker/protocol/calls';
import { messageOf } from '../failures';
import type { Batch } from './otlp';

const JSON_ENCODING = { type: 'application/json', serializer: JsonTraceSerializer };
const PROTOBUF_ENCODING = { type: 'application/x-protobuf', serializer: ProtobufTraceSerializer };
const UNSUPPORTED_TYPE = 415;
/** The statuses that OTLP calls retryable, and a connection that breaks. */
const RETRIES = { maxRetries: 4, statusCodes: [429, 502, 503, 504], errorCodes: ['ECONNRESET', 'UND_ERR_SOCKET'] };
const ANSWER_BYTES = 64 * 1024;
const QUOTED_CHARS = 300;
const SHORTEST_KEY_CHARS = 8;

const setting = (name: string): string | undefined =>
  process.env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || process.env[`OTEL_EXPORTER_OTLP_${name}`];

export class Receiver {
  /** Without the query, which may hold a key. */
  readonly name: string;
  accepted = 0;
  private readonly url: URL;
  private readonly headers: Record<string, string> = {};
  private readonly secrets = new Secrets();
  private encoding = setting('PROTOCOL') === 'http/protobuf' ? PROTOBUF_ENCODING : JSON_ENCODING;

  constructor(
    endpoint: string,
    private readonly warn: (text: string) => void,
  ) {
    if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
      throw new Error('--endpoint takes a URL that starts with http:// or https://');
    const url = (this.url = new URL(endpoint));
    if (url.username || url.password)
      throw new Error('--endpoint takes no user or password; put credentials in OTEL_EXPORTER_OTLP_HEADERS');
    if (url.pathname === '/') url.pathname = '/v1/traces';
    this.name = url.origin + url.pathname;

    const headers = parseKeyPairsIntoRecord(setting('HEADERS'));
    const theirs = setting('ENDPOINT');
    if (!theirs || (URL.canParse(theirs) && new URL(theirs).origin === url.origin)) this.headers = headers;
    else if (setting('HEADERS'))
      warn('OTEL_EXPORTER_OTLP_HEADERS is not sent, since OTEL_EXPORTER_OTLP_ENDPOINT names another receiver.');
    // A receiver's refusal may quote the key, without the scheme before it.
    const words = [...Object.values(headers), ...url.searchParams.values()].flatMap((value) => value.split(' '));
    this.secrets.add(words.filter((word) => word.length >= SHORTEST_KEY_CHARS));
  }

  /** Throws unless the receiver takes every span. */
  async send(batch: Batch): Promise<void> {
    try {
      await this.post(batch);
    } catch (error) {
      const { statusCode, code } = error as { statusCode?: number; code?: string };
      const why = statusCode ? `it kept answering HTTP ${statusCode}` : messageOf(error) || code;
      const taken = this.accepted > 0 ? ` It has taken ${counted(this.accepted, 'span')}.` : '';
      // eslint-disable-next-line preserve-caught-error -- It is not masked.
      throw new Error(`cannot export to ${this.name}: ${this.secrets.mask(why ?? '')}.${taken}`);
    }
  }

  private async post(batch: Batch): Promise<void> {
    const { type, serializer } = this.encoding;
    const { RetryAgent } = await import('undici');
    const network = new RetryAgent(await prepareNetwork(), { ...RETRIES, methods: ['POST'] });
    const { statusCode, headers, body } = await network.request({
      origin: this.url.origin,
      path: this.url.pathname + this.url.search,
      method: 'POST',
      headers: { ...this.headers, 'content-type': type },
      body: serializer.serializeRequest(batch),
      signal: AbortSignal.timeout(limits.exportWaitMs),
    });
    const answer = await startOf(body);
    // OTLP lets a receiver take Protobuf alone, as Phoenix does.
    if (statusCode === UNSUPPORTED_TYPE && this.encoding === JSON_ENCODING) {
      this.encoding = PROTOBUF_ENCODING;
      return this.post(batch);
    }
    const answerType = String(headers['content-type']);
    if (statusCode >= 300) {
      const words = this.quoted(answer.toString());
      throw new Error(`it answered HTTP ${statusCode}${words && ` (${words})`}`);
    }
    if (answerType.includes('html')) throw new Error('it answered with a web page, so it is no OTLP endpoint');
    const { partialSuccess } = answerType.startsWith(type) ? serializer.deserializeResponse(answer) : {};
    const rejected = Number(partialSuccess?.rejectedSpans ?? 0);
    const reason = this.quoted(partialSuccess?.errorMessage ?? '');
    this.accepted += batch.length - rejected;
    if (rejected > 0) throw new Error(`it rejected ${counted(rejected, 'span')}${reason && ` (${reason})`}`);
    if (reason) this.warn(`The receiver says: ${reason}`);
  }

  private quoted(text: string): string {
    return this.secrets.maskUpTo(text.trim(), QUOTED_CHARS);
  }
}

async function startOf(body: Dispatcher.ResponseData['body']): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (bytes.length > ANSWER_BYTES) break;
  }
  return bytes;
}
