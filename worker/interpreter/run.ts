import { Clock } from '../clock';
import { unsupported } from '../errors';
import { Spending } from '../models/spending';
import type { RunRequest, SupervisorApi } from '../protocol/messages';
import type { SuiteResult } from '../protocol/suites';
import { API_CALLBACK, type Bridge } from '../python';
import { executeFor, executeIf, executeWhile } from './core/control-flow';
import { Executor, type Handlers } from './core/executor';
import { Lanes } from './core/lanes/lanes';
import { callProcedure, functionOf } from './core/procedures';
import { executeInit, executeRebinding, executeReturn, executeShow } from './core/statements';
import type { CallListener } from './features/agents/agent';
import { CallAddresses } from './features/calls/address';
import { Arrivals } from './features/calls/arrivals';
import { Conversation } from './features/calls/conversation';
import type { CallContext } from './features/calls/perform';
import { executeInvoke, executePrompt, judgeClaim } from './features/calls/prompts';
import { changesOf } from './features/directives/directives';
import type { DirectiveContext } from './features/directives/values';
import type * as requests from './features/host/requests';
import { executeAuto } from './features/modules/auto';
import { bindImport, executeDefinition, type Loader } from './features/modules/loading';
import { linksOf } from './features/subagents/delegation-tools';
import type { SubagentContext } from './features/subagents/starting';
import { TaskRegistry } from './features/subagents/task-registry';
import { executeAwait, executeSend, executeTask, executeTaskGroup } from './features/subagents/tasks';
import { type Listener, Modules, type ProcedureCalls, type Site } from './state';

/** The outside world, as a run sees it. */
export interface Host extends Pick<SupervisorApi, 'loadSource' | 'parseFragment' | 'parseText' | 'parseDefinition'> {
  /** Writes to the program's standard output, in order with Python's. `site` is the statement that shows it. */
  write: (text: string, site?: Site) => void;
  writeError: (text: string) => void;
  reportResult: (result: SuiteResult) => void;
  writeNote: SubagentContext['writeNote'];
  approve: CallContext['approve'];
  blank: Modules['blank'];
  addSecrets: DirectiveContext['addSecrets'];
  /** Settles once the output is masked for every secret that has been added. */
  secretsMasked: () => Promise<void>;
}

export type RunListener = Listener & CallListener & { declared: NonNullable<Modules['onDeclared']> };

/** One execution of a program. It gives each feature what it needs, and the executor its table of statements. */
export class Run {
  readonly lanes: Lanes;
  readonly modules: Modules;
  readonly executor: Executor;
  readonly loader: Loader;
  readonly calls: CallContext;
  readonly registry: TaskRegistry;
  readonly directives: DirectiveContext;
  private readonly subagents: SubagentContext;

  constructor(
    readonly request: RunRequest,
    readonly host: Host,
    readonly python: Bridge,
  ) {
    const { env } = request;
    const procedures: ProcedureCalls = {
      call: (...call) => callProcedure(executor, ...call),
      functionOf: (...wanted) => functionOf(executor, ...wanted),
    };
    const lanes = (this.lanes = new Lanes(python, procedures, env.KEDI_PARALLEL, host.writeError));
    const executor = (this.executor = new Executor(lanes, this.handlers()));
    const arrivals = new Arrivals(executor);
    const parseFragment: Host['parseFragment'] = (...fragment) => arrivals.after(host.parseFragment(...fragment));
    const modules = (this.modules = new Modules(
      host.blank,
      env.KEDI_DEBUGGER_SHORTCUTS === '0' ? undefined : parseFragment,
    ));
    const loadSource: Host['loadSource'] = (...file) => arrivals.after(host.loadSource(...file));
    this.loader = { executor, modules, loadSource, home: env.KEDI_HOME, injected: new Map(), loaded: new Map() };
    this.registry = new TaskRegistry(lanes.main);
    this.directives = {
      sections: lanes.sections,
      programPath: request.source.path,
      addSecrets: host.addSecrets,
      apply: async (site, node, before) => ({ ...before, ...(await changesOf(this.directives, site, node, before)) }),
    };
    const began = performance.now();
    const notes = new Set<string>();
    this.calls = {
      request,
      lanes,
      arrivals,
      addresses: new CallAddresses(),
      conversation: new Conversation(),
      clock: new Clock(),
      callCount: 0,
      blank: host.blank,
      approve: host.approve,
      addSecrets: host.addSecrets,
      now: () => performance.now() - began,
      note: (text) => notes.size < notes.add(text).size && host.writeNote(`${text}\n`),
      linksOf: (...call) => linksOf(this.subagents, ...call),
    };
    if (request.debug || request.trace || request.suites?.kind === 'eval' || request.maxCost !== undefined)
      this.calls.spending = new Spending(request.debug ? host.writeNote : host.writeError, request.maxCost);
    this.subagents = {
      calls: this.calls,
      directives: this.directives,
      registry: this.registry,
      writeNote: host.writeNote,
    };
    let api: typeof requests | undefined;
    const call = lanes.main.callback(async (lane, values) =>
      (api ??= await import('./features/host/requests')).answerRequest(this, lane, values),
    );
    python.addCallback({ handsOver: true, call }, API_CALLBACK);
  }

  listen(listener: RunListener): void {
    this.lanes.listener = this.calls.listener = listener;
    this.modules.onDeclared = listener.declared.bind(listener);
  }

  private handlers(): Handlers {
    return {
      init: executeInit,
      assign: executeRebinding,
      fragment: executeRebinding,
      return: executeReturn,
      show: (site, node) =>
        executeShow(site, node, (text) =>
          this.request.main || this.python.isOutputRedirected
            ? site.lane.python('writeOutput', text)
            : this.host.write(text, site),
        ),
      if: executeIf,
      while: executeWhile,
      for: executeFor,
      procedure: executeDefinition,
      type: executeDefinition,
      profile: executeDefinition,
      capability: executeDefinition,
      import: bindImport,
      auto: (site) => executeAuto(this.loader, site),
      directive: async (site, node) => {
        site.scope.configuration = await this.directives.apply(site, node, site.scope.configuration);
      },
      prompt: (site, node) => executePrompt(this.calls, site, node),
      invoke: (site, node) => executeInvoke(this.calls, site, node),
      claim: (site, claim) => judgeClaim(this.calls, site, claim),
      optimize: async (...call) => (await import('./features/calls/optimize')).executeOptimize(...call),
      evolve: ({ lane, scope }, { body }, executor) => {
        // Kedi keeps this option for itself, and would run other statements here.
        if (!this.request.main && this.request.args.includes('--forms')) throw unsupported('--forms');
        return executor.block(lane, scope, body);
      },
      task: (site, node) => executeTask(this.subagents, site, node),
      send: (site, node) => executeSend(this.registry, site, node),
      await: (site, node) => executeAwait(this.registry, site, node),
      taskGroup: (...call) => executeTaskGroup(this.registry, ...call),
    };
  }
}
