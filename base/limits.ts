/** Every limit on input, in one place. `docs/limits.md` states them for users. */
export const limits = {
  /** One `.kedi` file. */
  sourceBytes: 8 * 1024 * 1024,
  /** Memory follows tokens more than bytes. A line of Kedi has about ten, and a piece of Python is one. */
  sourceTokens: 1_000_000,
  /** The files of one program, and their bytes and tokens together. */
  sourceFiles: 1024,
  programBytes: 136 * 1024 * 1024,
  programTokens: 2_000_000,
  /** Blocks within blocks, calls within call arguments, and brackets within a type. */
  nesting: 100,
  /** Syntax errors reported for one file. */
  diagnostics: 50,
  /** Procedure calls in progress on one lane. */
  callDepth: 1000,
  /** Passes of a conditional loop. The language fixes this one. */
  loopPasses: 10_000,
  /** One message between the worker and Python, such as a text that is substituted or shown. */
  pythonMessageBytes: 64 * 1024 * 1024,
  dapHeaderBytes: 8 * 1024,
  dapBodyBytes: 4 * 1024 * 1024,
  /** One message from an adapter to our own client. It may hold a whole source file, escaped. */
  adapterMessageBytes: 64 * 1024 * 1024,
  /** A `.env` file, and also all that its references expand to. */
  dotenvBytes: 1024 * 1024,
  /** The wait for a `.env` that is a named pipe, whose password manager may have to be unlocked first. */
  dotenvPipeMs: 30_000,
  /** A source's path. For a deleted file, finding the nearest real directory costs a system call for each part. */
  pathChars: 4096,
  /** A recording of model calls, which is read whole. */
  recordingBytes: 256 * 1024 * 1024,
  /** A trace's file. Past it the oldest statements are dropped, and model calls last. */
  traceBytes: 256 * 1024 * 1024,
  /** One frame of a trace: its expanded size, that as a multiple of its stored size, and its JSON's values and depth. */
  traceFrameBytes: 32 * 1024 * 1024,
  traceExpansion: 100,
  traceFrameValues: 1_000_000,
  traceNesting: 256,
  /** What the console gets of an opened trace: lines of its logpoints, or pieces of its output, and the latter's characters. */
  traceLogLines: 10_000,
  traceShownChars: 1024 * 1024,
  /** The highest number of a model call in a trace. */
  traceCalls: 10_000_000,
  /** Characters of output, and again of errors, that a debug session keeps for Save Trace. */
  savedOutputChars: 4 * 1024 * 1024,
  /** Runs of one `> show:` whose output names it. Each is an event of its own, which would slow a flood severalfold. */
  linkedShows: 10_000,
  /** A provider's reply to one request. The longest answers of today's models take a few MiB. */
  replyBytes: 64 * 1024 * 1024,
  /** A watch, a condition or a log message. */
  expressionChars: 1024,
  /** One expression of the debugger: its steps of work or memory, and the text that must be searched for secrets. */
  expressionSteps: 20_000_000,
  expressionTextChars: 10_000_000,
  /** A table that is copied as CSV. */
  csvCells: 2_000_000,
  csvChars: 24 * 1024 * 1024,
  /** Model calls that a debug session lists, and the characters of their texts. Past either, the oldest are dropped. */
  modelCalls: 100_000,
  modelCallChars: 32 * 1024 * 1024,
  /** One search of those calls, which only a regular expression that backtracks comes near. */
  callSearchMs: 10_000,
  /** Characters of the answers that a debug session keeps for a restart. Past it the oldest are dropped. */
  keptAnswerChars: 32 * 1024 * 1024,
  /** Ended sessions whose answers and calls a VS Code window keeps. Past it the oldest is forgotten. */
  keptSessions: 10,
  /** Characters of the earlier turns, attachments and tool rounds kept for asking calls again. */
  lastRequestChars: 32 * 1024 * 1024,
  /** Requests of one `sample`, and how many of them are in flight together. */
  samples: 50,
  samplesAtOnce: 10,
  /** The wait for a worker and its Python to be ready. Setting up a Python environment does not count. */
  workerReadyMs: 30_000,
  /** The wait for an editor's terminal to start our relay. */
  terminalReadyMs: 30_000,
  /** A tool call as an approval prompt shows it. */
  approvalChars: 8192,
  /** How long a socket may take to show a listening run's token, and how many may be about it at once. */
  attachMs: 10_000,
  socketsBeforeToken: 16,
  /** The output in a report, and the errors in a report or an export. Past either, the oldest are left out. */
  reportOutputChars: 2_000_000,
  sharedErrors: 1000,
  /** The wait for a receiver to take one batch of an export, with its retries. */
  exportWaitMs: 120_000,
  /** A value in a failed assert or in an eval's row, and the rows that an eval lists as its worst. */
  reportedValueChars: 240,
  worstRows: 5,
  /** Each of a dynamic workflow's code, result and output. */
  workflowChars: 64_000,
  /** One SKILL.md. The language fixes this one. */
  skillBytes: 256 * 1024,
  /** The wait for an MCP server to connect and list its tools, and for the result of one of them. */
  mcpConnectMs: 60_000,
  mcpCallMs: 300_000,
  /** The wait for an ACP agent to start or to open a session, and to end a turn that is cancelled. */
  acpSetUpMs: 120_000,
  acpCancelMs: 5_000,
  /** A `launch.json`, or the user's file of other debug adapters. */
  settingsBytes: 1024 * 1024,
  /** The wait for another debug adapter to connect. */
  adapterDialMs: 30_000,
  /** The sessions of our own MCP server, the output that each keeps, one reply, and one call's wait. */
  agentSessions: 8,
  /** Of one session, at a time. */
  agentChildren: 16,
  agentChildLevels: 4,
  /** In one reply. */
  agentMemoryBytes: 2048,
  agentInstructions: 200,
  agentOutputChars: 1_000_000,
  agentReplyChars: 24_000,
  agentWaitMs: 3_600_000,
} as const;
