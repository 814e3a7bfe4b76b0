/** Loads js-debug's extension with no editor around it. The copy that VS Code carries has no server of its own. */
import Module, { createRequire } from 'node:module';
import { join, resolve } from 'node:path';

export type Configuration = Record<string, unknown>;

/** What js-debug reads of VS Code's `DebugSession`. */
export interface EditorSession {
  id: string;
  name: string;
  configuration: Configuration;
}

export interface Extension {
  /** Gives the pipe on which js-debug serves that session. */
  open(session: EditorSession): Promise<string>;
  close(session: EditorSession): void;
}

interface AdapterFactory {
  createDebugAdapterDescriptor(session: EditorSession): Promise<{ path: string }>;
}

/** Has every member, and does nothing when called or constructed. js-debug's commands and views are given this. */
const inert: object = new Proxy(function () {}, {
  get: (_, key) => (key === 'then' ? undefined : key === Symbol.toPrimitive ? () => '' : inert),
  apply: () => inert,
  construct: () => inert,
});

/** By inheritance, since a bundle copies a module's own members and keeps its prototype. */
const having = (members: object): object => Object.create(inert, Object.getOwnPropertyDescriptors(members)) as object;

const noSettings = having({ get: (_: string, fallback?: unknown) => fallback, inspect: () => undefined });

export function loadExtension(
  folder: string,
  storagePath: string,
  startChild: (configuration: Configuration, parent: EditorSession) => void,
): Extension {
  let factory: AdapterFactory | undefined;
  const endListeners: ((session: EditorSession) => void)[] = [];
  const vscode = having({
    l10n: { t: translate },
    env: having({ remoteName: undefined, isTelemetryEnabled: false }),
    extensions: having({ all: [], getExtension: () => undefined }),
    workspace: having({ workspaceFolders: undefined, isTrusted: true, getConfiguration: () => noSettings }),
    debug: having({
      breakpoints: [],
      activeDebugSession: undefined,
      registerDebugAdapterDescriptorFactory: (_: string, given: AdapterFactory) => ((factory = given), inert),
      onDidTerminateDebugSession: (listener: (session: EditorSession) => void) => (endListeners.push(listener), inert),
      startDebugging: (_: unknown, configuration: Configuration, options?: { parentSession?: EditorSession }) => {
        if (options?.parentSession) startChild(configuration, options.parentSession);
        return Promise.resolve(options?.parentSession !== undefined);
      },
    }),
    DebugAdapterNamedPipeServer: class {
      constructor(readonly path: string) {}
    },
  });

  // As VS Code itself gives extensions its API.
  const loader = Module as unknown as { _load(name: string, ...rest: unknown[]): unknown };
  const load = loader._load.bind(loader);
  loader._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));
  const require = createRequire(resolve(folder, 'package.json'));
  const { main } = require('./package.json') as { main: string };
  const { activate } = require(join(resolve(folder), main)) as { activate: (context: object) => void };
  activate(
    having({
      subscriptions: [],
      extensionPath: folder,
      storagePath,
      workspaceState: noSettings,
      globalState: noSettings,
    }),
  );

  return {
    async open(session) {
      if (!factory) throw new Error(`The extension in ${folder} has no debug adapter.`);
      return (await factory.createDebugAdapterDescriptor(session)).path;
    },
    close: (session) => endListeners.forEach((listener) => listener(session)),
  };
}

function translate(text: string | { message: string; args?: unknown[] }, ...args: unknown[]): string {
  if (typeof text !== 'string') return translate(text.message, ...(text.args ?? []));
  return text.replace(/\{(\d+)\}/g, (_, index: string) => String(args[Number(index)]));
}
