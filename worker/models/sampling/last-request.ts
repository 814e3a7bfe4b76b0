/** A call's last request, taken apart for keeping. Its record gets what a trace may hold, and the rest stays in memory. */
import { type CallRecord, OWN_SERVER } from '../../protocol/calls';
import type { Attachment } from '../media';
import type { Message, ModelRequest } from '../request';

/** These choose a server or prove who asks, and hold for one provider. They never enter a trace or come from one. */
const SERVER_SETTINGS = ['base_url', 'api_key', 'organization', 'extra_headers', 'extra_body'];

/** All that a request holds besides the record's model, instructions, prompt and schema. */
export interface RequestParts extends Pick<ModelRequest, 'settings' | 'effort' | 'tools'> {
  earlier: Message[];
  media: Attachment[];
  /** What followed the prompt, without rejected answers and their repairs. */
  later: Message[];
}

export function withoutServer(settings: ModelRequest['settings']): ModelRequest['settings'] {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !SERVER_SETTINGS.includes(name)));
}

export function recordedParts({ settings, effort, tools, earlier, media }: RequestParts): CallRecord['request'] {
  const options = JSON.stringify({ effort, settings: withoutServer(settings), tools });
  const omits = [
    ...(earlier.length > 0 ? ['earlier turns'] : []),
    ...(media.length > 0 ? ['attachments'] : []),
    ...(SERVER_SETTINGS.some((name) => settings[name]) ? [OWN_SERVER] : []),
  ];
  return { options, omits };
}
