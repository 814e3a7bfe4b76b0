/** Carries checkpoints over the wire, in Anthropic's Messages and in Responses. OpenAI's SDK does not know them. */
import { at, firstText, parseJson, recordsIn } from '../../../base/json';
import { type Checkpoint, checkpointOf, withCheckpoint } from '../checkpoint';
import type { Message, ModelRequest } from '../request';
import type { Endpoint } from './endpoint';
import { ownerOf } from './signatures';

/** The checkpoint that one request resumes from, and the one that its reply brings. */
export class Compaction {
  /** The index of the first message to send. */
  readonly start: number = 0;
  private readonly item: Checkpoint['item'];
  private readonly owner: string;
  private readonly isOn: boolean;

  constructor({ messages, settings }: ModelRequest, endpoint: Endpoint) {
    this.owner = ownerOf(endpoint);
    this.isOn = settings.compaction_mode === 'native';
    const last = messages.findLast((message) => this.isOn && checkpointOf(message)?.owner === this.owner);
    if (!last) return;
    this.start = messages.lastIndexOf(last);
    this.item = checkpointOf(last)?.item;
  }

  /** Puts it before the reply that brought it, with which the SDK's body begins after any instructions. */
  addTo(body: Record<string, unknown>): void {
    const list = body.input ?? at(body, 'messages', 0, 'content');
    if (!this.item || !Array.isArray(list)) return;
    const first = recordsIn(list).findIndex(({ role }) => role !== 'system' && role !== 'developer');
    list.splice(first, 0, this.item);
  }

  /** `answer` is the body that the server sent. A compaction that failed comes as a block that holds nothing. */
  onReply(messages: Message[], answer: string): Message[] {
    if (!this.isOn) return messages;
    const body = parseJson(answer);
    const item = recordsIn(at(body, 'output') ?? at(body, 'content')).findLast(
      ({ type, content, encrypted_content }) => type === 'compaction' && firstText(content, encrypted_content),
    );
    if (!item) return messages;
    // Responses gives this field and does not take it back.
    delete item.created_by;
    const checkpoint = { owner: this.owner, item } as Checkpoint;
    return messages.map((message, index) => (index === 0 ? withCheckpoint(message, checkpoint) : message));
  }
}
