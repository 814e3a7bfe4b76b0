/** Where our requests differ from Pydantic AI's on purpose. */
export interface Deliberate {
  reason: string;
  /** Matches `<model>[ with <variant>], <call>`. Without it, the difference may occur anywhere. */
  where?: RegExp;
  /** Each matches `<fact>: <Pydantic AI's> -> <ours>` whole, with `-` for a fact that is absent, and must occur. */
  changes: (string | RegExp)[];
}

export const DELIBERATE: Deliberate[] = [
  // Endpoints and authentication
  {
    reason: 'Most servers behind OPENAI_BASE_URL speak only Chat Completions.',
    where: /^openai:.* with a base URL/,
    changes: [
      'endpoint: https://models.test/v1/responses -> https://models.test/v1/chat/completions',
      'system: instructions -> system message',
    ],
  },
  {
    reason: "Without a key we send no header. OpenAI's Python client needs some key, so Pydantic AI makes one up.",
    changes: [/^header authorization: Bearer (api-key-not-set|litellm-placeholder) -> -$/],
  },
  {
    reason:
      "The AI SDK speaks version 2023-06-01 of Anthropic's API, with the key in x-api-key. The Python client speaks " +
      'version 2026-10-21, which takes no sampling settings.',
    where: /^(gateway\/)?anthropic:/,
    changes: [
      'header authorization: Bearer value-of-ANTHROPIC_API_KEY -> -',
      'header x-api-key: - -> value-of-ANTHROPIC_API_KEY',
      'temperature: - -> 0.5',
    ],
  },
  {
    reason: "Anthropic's own clients read ANTHROPIC_AUTH_TOKEN, as LangChain then does. Pydantic AI insists on a key.",
    where: /^anthropic:.* with a token/,
    changes: [/^refusal: .*ANTHROPIC_API_KEY.* -> -$/],
  },

  // Structure
  {
    reason:
      'Where the provider can hold an answer to a schema, we have it do so, and fewer answers need a paid repair. ' +
      'The `native` calls check that Pydantic AI knows the model to take one.',
    where: /, typed/,
    changes: ['structure: final_result -> JSON Schema', 'structure: final_result, forced -> JSON Schema'],
  },
  {
    reason: 'Mistral has JSON Schema output, which its own AI SDK package uses and Pydantic AI does not.',
    where: /^mistral:.*, native$/,
    changes: [/^refusal: .*Native structured output is not supported.* -> -$/],
  },
  {
    reason: 'Pydantic AI repeats the schema in the prompt for vLLM. Our prompts already name each field.',
    where: /^vllm:.*, native$/,
    changes: ['structure: in the prompt -> JSON Schema'],
  },
  {
    reason: 'Some hosts refuse to force a tool on these models, so at every host we ask for it in the instructions.',
    where: /(gpt-oss|qwen3\.8).*, typed with tools$/,
    changes: ['structure: final_result, forced -> final_result'],
  },
  {
    reason: 'Strict mode forbids dicts and optional fields, and we validate every answer and argument ourselves.',
    changes: ['strict: true -> -'],
  },
  {
    reason: "Pydantic AI refuses this itself. We send it, and show the server's own refusal.",
    where: /^openai-chat:gpt-6/,
    changes: [/^refusal: .*rejects tools.* -> -$/],
  },

  // Messages
  {
    reason: "The AI SDK gives instructions as the first message, in the role that OpenAI names for the model's kind.",
    where: /^(gateway\/)?(openai|azure|chat|responses)/,
    changes: [
      'system: instructions -> developer message',
      'system: instructions -> system message',
      'system: system message -> developer message',
    ],
  },
  {
    reason: "Mistral takes an image's URL alone or in an object.",
    where: /^mistral:/,
    changes: ['image: messages.content.image_url.url -> messages.content.image_url'],
  },
  {
    reason: 'Each request stands alone, so that it can be recorded, and nothing of it stays at the provider.',
    changes: ['store: - -> false'],
  },
  {
    reason: 'A call is shown and recorded whole. Pydantic AI streams from Claude when the answer may be long.',
    where: /claude/,
    changes: ['stream: true -> false', /^endpoint: (.*\/converse)-stream -> \1$/],
  },
  {
    reason: "Cohere's API takes images, for its vision models. Pydantic AI sends it none.",
    where: /^cohere:.*, image$/,
    changes: [/^refusal: .*multi-modal.* -> -$/],
  },

  // Settings
  {
    reason: "These are the servers' defaults, which the Python side spells out.",
    changes: [
      'n: 1 -> -',
      'top_p: 1 -> -',
      'reasoning.enabled: true -> -',
      'generationConfig.responseModalities.0: TEXT -> -',
    ],
  },
  {
    reason: 'These servers take both names, and older ones that speak the same format know only `max_tokens`.',
    where: /^(openai-chat:gpt-4o|together|fireworks|cerebras|vllm|litellm)/,
    changes: ['max_completion_tokens: 2000 -> -', 'max_tokens: - -> 2000'],
  },
  {
    reason: 'The newest Gemini models ignore sampling settings, so it does no harm to send them.',
    where: /gemini-3\.8/,
    changes: ['generationConfig.temperature: - -> 0.5'],
  },
  {
    reason: 'The AI SDK asks Bedrock which stop sequence ended the answer.',
    changes: ['additionalModelResponseFieldPaths.0: - -> /delta/stop_sequence'],
  },
  {
    reason: 'Where a model cannot stop reasoning, the debugger shows the reasoning that was paid for.',
    where: /, no thinking$/,
    changes: ['generationConfig.thinkingConfig.includeThoughts: - -> true', 'thinking.display: - -> summarized'],
  },
  {
    reason: "Reasoning from earlier turns is left to OpenAI's default, as the AI SDK leaves it.",
    changes: ['reasoning.context: all_turns -> -'],
  },
  {
    reason: 'Groq parts reasoning from the answer in some formats only. We read a <think> block as well.',
    where: /^groq:/,
    changes: [/^reasoning_format: (parsed|hidden) -> -$/],
  },
  {
    reason: 'Claude models that take a budget send a summary of their thinking unasked.',
    where: /claude-haiku-4-5/,
    changes: ['thinking.display: summarized -> -'],
  },
  {
    reason: 'One table of budgets serves Claude and Gemini, so its figures lie in the range that both take.',
    changes: ['thinking.budget_tokens: 32768 -> 24576', 'generationConfig.thinkingConfig.thinkingBudget: 128 -> 1024'],
  },
  {
    reason: '`thinking: false` turns reasoning off outright wherever the API has a switch for it.',
    where: /, no thinking$/,
    changes: [
      /^(additionalModelRequestFields\.)?thinking\.type: - -> disabled$/,
      'reasoning_effort: none -> -',
      'generationConfig.thinkingConfig.thinkingBudget: 128 -> 0',
    ],
  },
  {
    reason: 'Pydantic AI drops the effort for these reasoning models in silence. We send what the program asked for.',
    where: /^(fireworks|cerebras|ollama|huggingface):|nova-2/,
    changes: [/^reasoning_effort: - -> \w+$/, /^additionalModelRequestFields\.reasoningConfig\.\w+: - -> \w+$/],
  },
  {
    reason: "We send the model's own level. Pydantic AI stops at `high` for OpenRouter and leaves DeepSeek to map it.",
    where: /^(openrouter|deepseek):/,
    changes: [/^reasoning\.effort: high -> (xhigh|max)$/, /^reasoning_effort: (minimal -> low|xhigh -> max)$/],
  },
];
