/** What the adapter announces. Only what works belongs here: agents trust it. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Filter } from '../../worker/protocol/messages';

const FILTERS = [
  { filter: 'exceptions', label: 'Exceptions', description: 'Stop where an error is raised.', default: true },
  {
    filter: 'model_input',
    supportsCondition: true,
    conditionDescription: 'For example: "refund" in rendered_input',
    label: 'Before model dispatch',
    description: 'Stop when a prompt is rendered and nothing has been sent.',
    default: false,
  },
  {
    filter: 'model_result',
    supportsCondition: true,
    conditionDescription: 'For example: result.score < 3',
    label: 'After model result',
    description: "Stop when a model's answer has arrived.",
    default: false,
  },
  {
    filter: 'model_rejected',
    supportsCondition: true,
    conditionDescription: 'For example: len(errors) > 1',
    label: 'Answer rejected',
    description: 'Stop when an answer fails validation, before it is sent back for repair.',
    default: false,
  },
  {
    filter: 'tool_call',
    supportsCondition: true,
    conditionDescription: 'For example: name == "search"',
    label: 'Inside tool calls',
    description: 'Stop as the model calls a tool, and let steps go into tools and their handlers.',
    default: false,
  },
  {
    filter: 'raised',
    supportsCondition: true,
    conditionDescription: 'For example: isinstance(exception, KeyError)',
    label: 'Every raise in Python',
    description: 'Stop wherever an error is raised in your Python, or first reaches it, even if it is then caught.',
    default: false,
  },
  {
    filter: 'model_code',
    supportsCondition: true,
    conditionDescription: 'For example: "delete" in code',
    label: "Before a model's code runs",
    description: 'Stop when a model has written code for the sandbox, and none of it has run.',
    default: false,
  },
] as const satisfies (DebugProtocol.ExceptionBreakpointsFilter & { filter: Filter })[];

export const FILTER_IDS = FILTERS.map(({ filter }) => filter);

/** In force until the client sends its own set, which Helix never does. */
export const DEFAULT_FILTERS = FILTERS.filter((filter) => filter.default).map(({ filter }) => filter);

export const CAPABILITIES = {
  supportsConfigurationDoneRequest: true,
  supportsTerminateRequest: true,
  supportsStepBack: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsFunctionBreakpoints: true,
  supportsDataBreakpoints: true,
  supportsBreakpointLocationsRequest: true,
  supportsExceptionFilterOptions: true,
  supportsSetVariable: true,
  supportsSetExpression: true,
  supportsRestartRequest: true,
  supportsRestartFrame: true,
  supportsLoadedSourcesRequest: true,
  supportsModulesRequest: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsCompletionsRequest: true,
  completionTriggerCharacters: ['.', '['],
  supportsCancelRequest: true,
  supportsExceptionInfoRequest: true,
  supportsDelayedStackTraceLoading: true,
  supportsSingleThreadExecutionRequests: true,
  exceptionBreakpointFilters: FILTERS,
} as const satisfies DebugProtocol.Capabilities;

/** An attached client can leave a program running or end it, but cannot start one. */
export const ATTACHED_CAPABILITIES: DebugProtocol.Capabilities = {
  ...CAPABILITIES,
  supportsRestartRequest: false,
  supportsRestartFrame: false,
  supportTerminateDebuggee: true,
};
