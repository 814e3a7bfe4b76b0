/** The arguments and the body of each DAP request, and the body of each event, by name. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { ArtifactsBody } from '../../worker/protocol/artifacts';
import type {
  CallSummary,
  CompareWithArguments,
  FindCallsBody,
  ModelCallsArguments,
  ModelCallsBody,
} from '../../worker/protocol/call-feed';
import type { CompareArguments, CompareBody } from '../../worker/protocol/comparison';
import type { ContentArguments, ContentBody } from '../../worker/protocol/contents';
import type { StoppedFields, ValueFields } from '../../worker/protocol/kedi-fields';
import type { OutputFields } from '../../worker/protocol/output-origin';
import type { ValueHistoryArguments, ValueHistoryBody, WhyArguments, WhyBody } from '../../worker/protocol/provenance';
import type { GoToArguments, GoToBody } from '../../worker/protocol/moments';
import type { RecoverArguments } from '../../worker/protocol/recovery';
import type { SuiteResult } from '../../worker/protocol/suites';
import type { CostsBody } from '../../worker/protocol/costs';
import type { SampleArguments, SampleBody, TakeSampleArguments } from '../../worker/protocol/samples';
import type { TableArguments, TableBody } from '../../worker/protocol/tables';
import type { SavedTrace } from '../../worker/protocol/trace/messages';

/** A launch carries the adapter's own fields beside the protocol's. */
export type LaunchArguments = Dap.LaunchRequestArguments & Record<string, unknown>;

/** Other adapters send none of our fields. */
export type Variable = Dap.Variable & ValueFields;

/** All but `arguments` imply `kediReuseAnswers`. */
export interface RestartArguments {
  arguments?: LaunchArguments;
  kediReuseAnswers?: boolean;
  /** Stops where `kediThreadId` stands, or the lane that stopped last. */
  kediReturnHere?: boolean;
  kediThreadId?: number;
  /** The ids of calls to ask anew, and of those that keep their answers whatever they ask. */
  kediFresh?: number[];
  kediKeep?: number[];
}

interface Requests {
  initialize: [Dap.InitializeRequestArguments, Dap.Capabilities | undefined];
  launch: [LaunchArguments, undefined];
  attach: [LaunchArguments, undefined];
  configurationDone: [undefined, undefined];
  setBreakpoints: [Dap.SetBreakpointsArguments, Dap.SetBreakpointsResponse['body']];
  breakpointLocations: [Dap.BreakpointLocationsArguments, Dap.BreakpointLocationsResponse['body']];
  setFunctionBreakpoints: [Dap.SetFunctionBreakpointsArguments, Dap.SetFunctionBreakpointsResponse['body']];
  dataBreakpointInfo: [Dap.DataBreakpointInfoArguments, Dap.DataBreakpointInfoResponse['body']];
  setDataBreakpoints: [Dap.SetDataBreakpointsArguments, Dap.SetDataBreakpointsResponse['body']];
  setInstructionBreakpoints: [Dap.SetInstructionBreakpointsArguments, Dap.SetInstructionBreakpointsResponse['body']];
  disassemble: [Dap.DisassembleArguments, Dap.DisassembleResponse['body']];
  readMemory: [Dap.ReadMemoryArguments, Dap.ReadMemoryResponse['body']];
  writeMemory: [Dap.WriteMemoryArguments, Dap.WriteMemoryResponse['body']];
  setExceptionBreakpoints: [Dap.SetExceptionBreakpointsArguments, Dap.SetExceptionBreakpointsResponse['body']];
  continue: [Dap.ContinueArguments, Dap.ContinueResponse['body']];
  next: [Dap.NextArguments, undefined];
  stepIn: [Dap.StepInArguments, undefined];
  stepOut: [Dap.StepOutArguments, undefined];
  stepBack: [Dap.StepBackArguments, undefined];
  reverseContinue: [Dap.ReverseContinueArguments, undefined];
  pause: [Dap.PauseArguments, undefined];
  threads: [undefined, Dap.ThreadsResponse['body']];
  stackTrace: [Dap.StackTraceArguments, Dap.StackTraceResponse['body']];
  scopes: [Dap.ScopesArguments, Dap.ScopesResponse['body']];
  variables: [Dap.VariablesArguments, { variables: Variable[] }];
  setVariable: [Dap.SetVariableArguments, Dap.SetVariableResponse['body'] & ValueFields];
  setExpression: [Dap.SetExpressionArguments, Dap.SetExpressionResponse['body'] & ValueFields];
  evaluate: [Dap.EvaluateArguments, Dap.EvaluateResponse['body'] & ValueFields];
  completions: [Dap.CompletionsArguments, Dap.CompletionsResponse['body']];
  cancel: [Dap.CancelArguments | undefined, undefined];
  locations: [Dap.LocationsArguments, NonNullable<Dap.LocationsResponse['body']>];
  /** Lets a debugger attach to the launched program. Port 0 takes a free one. */
  kediListen: [{ port: number }, { port: number }];
  kediCompare: [CompareArguments | undefined, CompareBody];
  kediCompareWith: [CompareWithArguments, undefined];
  kediFindCalls: [{ query: string }, FindCallsBody];
  kediContent: [ContentArguments, ContentBody];
  kediGoTo: [GoToArguments, GoToBody];
  kediRecover: [RecoverArguments, Dap.ContinueResponse['body']];
  kediCosts: [undefined, CostsBody];
  kediSample: [SampleArguments, SampleBody];
  kediTakeSample: [TakeSampleArguments, undefined];
  kediSaveTrace: [{ path: string }, SavedTrace];
  kediTable: [TableArguments, TableBody];
  kediWhy: [WhyArguments, WhyBody];
  kediValueHistory: [ValueHistoryArguments, ValueHistoryBody];
  kediArtifacts: [{ id?: number }, ArtifactsBody];
  kediModelCalls: [ModelCallsArguments | undefined, ModelCallsBody];
  /** `kediCall` is the id of the model call whose failure the error is. */
  exceptionInfo: [Dap.ExceptionInfoArguments, Dap.ExceptionInfoResponse['body'] & { kediCall?: number }];
  source: [Dap.SourceArguments, Dap.SourceResponse['body']];
  loadedSources: [undefined, Dap.LoadedSourcesResponse['body']];
  modules: [Dap.ModulesArguments | undefined, Dap.ModulesResponse['body']];
  restart: [RestartArguments | undefined, undefined];
  restartFrame: [Dap.RestartFrameArguments, undefined];
  terminate: [Dap.TerminateArguments | undefined, undefined];
  disconnect: [Dap.DisconnectArguments | undefined, undefined];
}

/** What an adapter asks of its client. */
export interface ReverseRequests {
  runInTerminal: [Dap.RunInTerminalRequestArguments, Dap.RunInTerminalResponse['body']];
  startDebugging: [Dap.StartDebuggingRequestArguments, object];
  /**
   * Sent only after a launch with `kediTerminal: true`, one at a time. It asks for the program's next input, with its
   * line break. With a `question`, it asks that of a person. No `text` means the end of the input, or that nobody is there.
   */
  kediReadInput: [{ question?: string }, { text?: string }];
}

interface Events {
  initialized: undefined;
  stopped: Dap.StoppedEvent['body'] & StoppedFields;
  continued: Dap.ContinuedEvent['body'];
  thread: Dap.ThreadEvent['body'];
  output: Dap.OutputEvent['body'] & OutputFields;
  breakpoint: Dap.BreakpointEvent['body'];
  capabilities: Dap.CapabilitiesEvent['body'];
  progressStart: Dap.ProgressStartEvent['body'];
  progressEnd: Dap.ProgressEndEvent['body'];
  kediModelCall: { call: CallSummary };
  /** The old run is gone, for `restart` or `restartFrame`. */
  kediRestarted: object;
  kediAnswers: { sealed: string };
  kediSuiteResult: SuiteResult;
  exited: Dap.ExitedEvent['body'];
  terminated: Dap.TerminatedEvent['body'];
}

export type Command = keyof Requests;
/** As a parameter list, so that a request which needs no arguments can leave them out. */
export type ArgumentsOf<C extends Command> = undefined extends Requests[C][0]
  ? [args?: Requests[C][0]]
  : [args: Requests[C][0]];
export type ResultOf<C extends Command> = Requests[C][1];

export type EventName = keyof Events;
export type BodyOf<E extends EventName> = Events[E];
/** A union that narrows on `event`. */
export type EventOf<E extends EventName> = { [Name in E]: { event: Name; body: Events[Name] } }[E];
