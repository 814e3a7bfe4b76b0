/**
 * Every limit on input, in one place. `npm run docs` lists them in `docs/limits.md`, under the headings given here and
 * with the first sentence of each comment.
 */
export const limits = {
  // Refused past the limit
  /** One `.kedi` file. A larger `.py` file can be imported, but not debugged. */
  sourceBytes: 8 * 1024 * 1024,
  /** One file, at about ten a line. Memory follows tokens more than bytes. A piece of Python is one token. */
  sourceTokens: 1_000_000,
  /** All the files of a program. */
  sourceFiles: 1024,
  programBytes: 136 * 1024 * 1024,
  programTokens: 2_000_000,
  /** Nested blocks, calls or brackets. */
  nesting: 100,
  /** Procedure calls in progress on one lane. */
  callDepth: 1000,
  /** Passes of a conditional loop. The language fixes this one. */
  loopPasses: 10_000,
  /** A text that passes between Kedi and Python. It counts as escaped JSON. Values that stay in Python have no limit. */
  pythonMessageBytes: 64 * 1024 * 1024,
  /** A DAP request; a larger one ends the session. */
  dapHeaderBytes: 8 * 1024,
  dapBodyBytes: 4 * 1024 * 1024,
  /** A message from an adapter. Our own client reads it, and it may hold a whole source file, escaped. */
  adapterMessageBytes: 64 * 1024 * 1024,
  /** A `.env` file, expanded. */
  dotenvBytes: 1024 * 1024,
  /** A `launch.json` or other settings file. The others are prompt words and the user's rows of debug adapters. */
  settingsBytes: 1024 * 1024,
  /** One `SKILL.md`. The language fixes this one. */
  skillBytes: 256 * 1024,
  /** A source's path. For a deleted file, finding the nearest real directory costs a system call for each part. */
  pathChars: 4096,
  /** A recording. It is read whole, and a call that would take it past this fails. */
  recordingBytes: 256 * 1024 * 1024,
  /**
   * One frame of a trace. These are its expanded size, that as a multiple of its stored size, and its JSON's values and
   * depth. A larger call is stored without its texts.
   */
  traceFrameBytes: 32 * 1024 * 1024,
  traceExpansion: 100,
  traceFrameValues: 1_000_000,
  traceNesting: 256,
  /** A provider's reply. The longest answers of today's models take a few MiB. */
  replyBytes: 64 * 1024 * 1024,
  /** A watch, a condition or a log message. */
  expressionChars: 1024,
  /** The work of evaluating one. A step is of work or memory, and the text is what must be searched for secrets. */
  expressionSteps: 20_000_000,
  expressionTextChars: 10_000_000,
  /** A table copied as CSV. */
  csvCells: 2_000_000,
  csvChars: 24 * 1024 * 1024,
  /** Requests of one `sample`, in all and in flight. */
  samples: 50,
  samplesAtOnce: 10,
  /** A dynamic workflow's code, result or output. */
  workflowChars: 64_000,
  /** A coding agent's sessions. One that has ended gives way to a new one. */
  agentSessions: 8,
  /** Child processes that one session debugs at a time. */
  agentChildren: 16,
  agentChildLevels: 4,

  // The oldest are dropped
  /** A trace, which drops model calls last. */
  traceBytes: 256 * 1024 * 1024,
  /** What the console shows of an opened trace. Lines are of its logpoints, or pieces of its output. */
  traceLogLines: 10_000,
  traceShownChars: 1024 * 1024,
  /** Output kept for Save Trace. Errors get as much again. */
  savedOutputChars: 4 * 1024 * 1024,
  /** The list of model calls, and their texts. */
  modelCalls: 100_000,
  modelCallChars: 32 * 1024 * 1024,
  /** Answers kept for a restart. */
  keptAnswerChars: 32 * 1024 * 1024,
  /** Ended sessions whose answers VS Code keeps. Each window counts its own. */
  keptSessions: 10,
  /** Earlier turns and attachments kept for `sample`. */
  lastRequestChars: 32 * 1024 * 1024,
  /** Output and errors in a report. An export has as many errors. */
  reportOutputChars: 2_000_000,
  sharedErrors: 1000,
  /** Output kept for a coding agent. */
  agentOutputChars: 1_000_000,
  /** Connections that have yet to show an attach token. */
  socketsBeforeToken: 16,

  // The rest is left out
  /** Syntax errors of one file. */
  diagnostics: 50,
  /** Model calls in a trace. It bounds a call's number. */
  traceCalls: 10_000_000,
  /** Outputs of one `> show:` that link to it. Each is an event of its own, which would slow a flood severalfold. */
  linkedShows: 10_000,
  /** A tool call in an approval prompt. */
  approvalChars: 8192,
  /** A value in a failed assert or an eval's row. */
  reportedValueChars: 240,
  /** The worst rows that an eval lists. */
  worstRows: 5,
  /** One reply to a coding agent. Lists and texts come in pages of half its characters. */
  agentReplyChars: 24_000,
  agentMemoryBytes: 2048,
  agentInstructions: 200,

  // Longest waits
  /** For Python to start. That includes the worker, but not setting up an environment. */
  workerReadyMs: 30_000,
  /** For an editor's terminal. It has to start our relay. */
  terminalReadyMs: 30_000,
  /** For a `.env` that is a named pipe. Its password manager may have to be unlocked first. */
  dotenvPipeMs: 30_000,
  /** For an attach token. */
  attachMs: 10_000,
  /** For a search of the calls. Only a regular expression that backtracks comes near. */
  callSearchMs: 10_000,
  /** For one batch of an export. That includes its retries. */
  exportWaitMs: 120_000,
  /** For an MCP server, and for one of its tools. */
  mcpConnectMs: 60_000,
  mcpCallMs: 300_000,
  /** For an ACP agent to start, and to cancel a turn. Opening a session counts as starting. */
  acpSetUpMs: 120_000,
  acpCancelMs: 5_000,
  /** For another debug adapter to connect. */
  adapterDialMs: 30_000,
  /** A coding agent's `timeoutMs`. */
  agentWaitMs: 3_600_000,
} as const;
