/** What is done to a request before any wire format sees it, and undone in its reply. */
import type { ModelRequest, Reply } from '../request';
import { Compaction } from './compaction';
import type { Call } from './dialect';
import { requireMediaSupport, withDrawingsAttached } from './media';
import { structureOf, withAnswerAsText } from './output-tool';
import { type Generated, replyOf } from './reply';
import type { Settings } from './settings';
import { ownerOf, Signatures } from './signatures';
import { ToolNames } from './tool-names';

export interface Shaped {
  request: ModelRequest;
  settings: Settings;
  /** Completes the body that the SDK wrote. */
  completeBody: (body: Record<string, unknown>) => void;
  /** The reply to the request as it was given. `answer` is the body that the server sent. */
  replyFrom: (result: Generated, answer?: string) => Reply;
}

export function shaped(call: Omit<Call, 'fetch'>): Shaped {
  requireMediaSupport(call);
  const names = new ToolNames(call.request, call.endpoint.traits.takesHyphens);
  const { request, settings, outputTool } = structureOf({
    ...call,
    request: names.inRequest(withDrawingsAttached(call)),
  });
  const signatures = new Signatures(request, call.endpoint);
  const compaction = new Compaction(request, call.endpoint);
  return {
    request: { ...signatures.request, messages: signatures.request.messages.slice(compaction.start) },
    settings: takesSampling(call) ? settings : { ...settings, temperature: undefined, top_p: undefined },
    completeBody(body) {
      signatures.addTo(body);
      compaction.addTo(body);
    },
    replyFrom(result, answer = '') {
      signatures.read(answer);
      const content = withAnswerAsText(signatures.onCalls(result.content), outputTool, ownerOf(call.endpoint));
      const reply = replyOf(call.request, { ...result, content: names.restored(content) }, answer);
      const messages = reply.messages.map((message) => signatures.onMessage(message));
      return { ...reply, messages: compaction.onReply(messages, answer) };
    },
  };
}

function takesSampling({ endpoint: { traits }, effort }: Omit<Call, 'fetch'>): boolean {
  return effort === 'none' || (effort ? traits.takesSamplingWithEffort : traits.takesSampling);
}
