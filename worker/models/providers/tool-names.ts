/** MCP servers and Kedi allow names of tools that providers refuse, such as `files.read` or `größe`. */
import { createHash } from 'node:crypto';
import type { LanguageModelV3Content } from '@ai-sdk/provider';
import { type Message, type ModelRequest, partsOf } from '../request';

/** OpenAI's and Bedrock's limit. The others allow at least as much. */
const LONGEST = 64;

/** The names that one request's tools have on the wire. A name that providers accept stays as it is. */
export class ToolNames {
  private readonly sent = new Map<string, string>();
  private readonly original = new Map<string, string>();

  constructor({ tools, messages }: ModelRequest, takesHyphens: boolean) {
    const called = partsOf(messages).flatMap((part) => ('toolName' in part ? part.toolName : []));
    const names = new Set([...tools.map(({ name }) => name), ...called]);
    for (const name of names) {
      const plain = name.replace(takesHyphens ? /[^\w-]/gu : /\W/gu, '_').replace(/^(?![a-z_])/i, '_');
      if (plain === name && name.length <= LONGEST) continue;
      let sent = plain;
      while (sent.length > LONGEST || names.has(sent) || this.original.has(sent)) {
        const suffix = `_${createHash('sha256').update(name).update(sent).digest('hex').slice(0, 8)}`;
        sent = plain.slice(0, LONGEST - suffix.length) + suffix;
      }
      this.sent.set(name, sent);
      this.original.set(sent, name);
    }
  }

  inRequest(request: ModelRequest): ModelRequest {
    if (this.sent.size === 0) return request;
    const tools = request.tools.map((tool) => ({ ...tool, name: this.sent.get(tool.name) ?? tool.name }));
    const messages = request.messages.map((message) =>
      typeof message.content === 'string'
        ? message
        : ({ ...message, content: message.content.map((part) => renamed(part, this.sent)) } as Message),
    );
    return { ...request, tools, messages };
  }

  restored(content: LanguageModelV3Content[]): LanguageModelV3Content[] {
    return content.map((part) => renamed(part, this.original));
  }
}

function renamed<Part extends object>(part: Part, names: Map<string, string>): Part {
  const toolName = 'toolName' in part ? names.get(part.toolName as string) : undefined;
  return toolName === undefined ? part : { ...part, toolName };
}
