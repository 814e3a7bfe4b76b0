/** The adapters that need no configuration. Of the rows that fit a launch, the first that is installed wins. */
import { join } from 'node:path';
import { LOOPBACK, systemName } from '../../../base/platform';
import { ADAPTER, ADAPTER_FOLDER, ARGS, CWD, namesOf, PROGRAM, type Row } from './row';
import { ADDRESS_MACRO, PORT_MACRO } from './transports';

const NODE = process.execPath;

/** MCP clients often start a server with no locale. gdb then drops all output from the first letter that is not ASCII. */
const UTF8_LOCALE = /utf-?8/i.test(process.env.LC_CTYPE || process.env.LANG || '') ? {} : { LC_CTYPE: 'C.UTF-8' };

const DART = {
  command: [ADAPTER, 'debug_adapter'],
  fields: { stopOnEntry: null },
  passingStops: ['entry', 'exit'],
} satisfies Partial<Row>;

const JS_DEBUG = {
  id: 'js-debug',
  types: ['node', 'pwa-node'],
  extensions: ['.js', '.mjs', '.cjs', '.jsx', '.ts', '.mts', '.cts', '.tsx'],
  sentType: 'pwa-node',
  // Without a workspace it reads no source map ahead, and a breakpoint in TypeScript is placed too late.
  launch: { outputCapture: 'std', __workspaceFolder: CWD },
  attach: { __workspaceFolder: CWD },
  defaultFilters: ['uncaught'],
  noise: /^(?:Debugger attached\.|Waiting for the debugger to disconnect\.{3})\r?\n/gm,
  fields: { pid: 'processId' },
} satisfies Partial<Row>;

const JS_DEBUG_INSTALL =
  'install VS Code, or unpack js-debug-dap from https://github.com/microsoft/vscode-js-debug/releases';

export const BUILT_IN_ROWS: Row[] = [
  {
    id: 'delve',
    types: ['go'],
    extensions: ['.go'],
    command: [ADAPTER, 'dap', '--client-addr', ADDRESS_MACRO],
    transport: 'tcp_dial_in',
    launch: { mode: 'debug' },
    attach: { mode: 'local' },
    fields: { pid: 'processId' },
    whereabouts: { commands: ['dlv', '~/go/bin/dlv'], install: 'go install github.com/go-delve/delve/cmd/dlv@latest' },
  },
  {
    id: 'gdb',
    isNative: true,
    hasCommandConsole: true,
    // The program is named here too, so that breakpoints can be placed before the launch.
    command: [ADAPTER, '--quiet', '--interpreter=dap', PROGRAM],
    launch: { env: UTF8_LOCALE },
    attach: { env: UTF8_LOCALE },
    // Version 15 does.
    runsOnLaunch: true,
    // Its own `stopOnEntry` is the loader's first instruction.
    fields: { stopOnEntry: 'stopAtBeginningOfMainSubprogram' },
    // Its own `env` would replace the whole environment.
    envAs: 'inherited',
    whereabouts: { commands: ['gdb'], oldest: 14, install: 'conda install -c conda-forge gdb' },
  },
  {
    id: 'lldb-dap',
    isNative: true,
    hasCommandConsole: true,
    command: [ADAPTER],
    envAs: 'list',
    haltSignal: 'signal SIGSTOP',
    whereabouts: {
      commands: ['lldb-dap', 'lldb-dap-*', '/Library/Developer/CommandLineTools/usr/bin/lldb-dap'],
      install: systemName === 'macOS' ? 'xcode-select --install' : 'conda install -c conda-forge lldb',
    },
  },
  {
    id: 'codelldb',
    types: ['lldb'],
    isNative: true,
    hasCommandConsole: true,
    command: [ADAPTER, '--port', PORT_MACRO],
    transport: 'tcp_listen',
    launch: { terminal: 'console' },
    whereabouts: {
      commands: ['codelldb'],
      extension: 'vadimcn.vscode-lldb',
      file: 'adapter/codelldb',
      install: 'code --install-extension vadimcn.vscode-lldb, and debug once in VS Code, which fetches the adapter',
    },
  },
  {
    ...JS_DEBUG,
    command: [NODE, ADAPTER, PORT_MACRO, LOOPBACK],
    transport: 'tcp_listen',
    whereabouts: { file: 'src/dapDebugServer.js', install: JS_DEBUG_INSTALL },
  },
  {
    ...JS_DEBUG,
    command: [NODE, join(import.meta.dirname, 'js-debug-host.cjs'), ADAPTER_FOLDER],
    whereabouts: { extension: 'ms-vscode.js-debug', file: 'src/extension.js', install: JS_DEBUG_INSTALL },
  },
  {
    id: 'rdbg',
    types: ['ruby'],
    extensions: ['.rb'],
    command: [ADAPTER, '--open', '--host', LOOPBACK, '--port', PORT_MACRO, '--command', '--', 'ruby', PROGRAM, ARGS],
    transport: 'tcp_listen',
    envAs: 'inherited',
    launch: { localfs: true },
    attach: { localfs: true },
    fields: { stopOnEntry: null },
    whereabouts: { commands: ['rdbg', 'rdbg*'], install: 'gem install debug' },
  },
  {
    id: 'netcoredbg',
    types: ['coreclr'],
    extensions: ['.dll'],
    command: [ADAPTER, '--interpreter=vscode'],
    fields: { stopOnEntry: 'stopAtEntry', pid: 'processId' },
    whereabouts: {
      commands: ['netcoredbg'],
      install:
        systemName === 'Windows'
          ? 'scoop install netcoredbg'
          : 'unpack it from https://github.com/Samsung/netcoredbg/releases into a folder on PATH',
    },
  },
  {
    id: 'dart',
    extensions: ['.dart'],
    ...DART,
    whereabouts: { commands: ['dart'], install: 'get the SDK from https://dart.dev/get-dart' },
  },
  {
    id: 'flutter',
    ...DART,
    whereabouts: {
      commands: ['flutter'],
      install:
        systemName === 'macOS' ? 'brew install --cask flutter' : 'get the SDK from https://docs.flutter.dev/install',
    },
  },
  {
    id: 'kotlin',
    extensions: ['.kt'],
    command: [ADAPTER],
    launch: { projectRoot: CWD },
    attach: { projectRoot: CWD, hostName: LOOPBACK, timeout: 2000 },
    envAs: 'inherited',
    leavesConfigurationOpen: true,
    fields: { stopOnEntry: null },
    whereabouts: {
      commands: ['kotlin-debug-adapter'],
      install: 'unpack it from https://github.com/fwcd/kotlin-debug-adapter/releases, and put its bin on PATH',
    },
  },
  {
    id: 'elixir',
    types: ['mix_task'],
    extensions: ['.ex', '.exs'],
    command: [ADAPTER],
    launch: { projectDir: CWD, task: 'run', taskArgs: [PROGRAM, ARGS] },
    fields: { stopOnEntry: null },
    whereabouts: {
      commands: ['elixir-ls-debugger', 'elixir-debug-adapter'],
      extension: 'jakebecker.elixir-ls',
      file: `elixir-ls-release/debug_adapter.${systemName === 'Windows' ? 'bat' : 'sh'}`,
      install: 'code --install-extension jakebecker.elixir-ls',
    },
  },
  {
    id: 'php',
    extensions: ['.php'],
    command: [NODE, ADAPTER],
    // With port 0 the adapter takes a free one, and fills it in here.
    launch: {
      hostname: LOOPBACK,
      port: 0,
      runtimeArgs: ['-dxdebug.start_with_request=yes'],
      env: { XDEBUG_MODE: 'debug', XDEBUG_CONFIG: `client_host=${LOOPBACK} client_port=\${port}` },
    },
    whereabouts: {
      extension: 'xdebug.php-debug',
      file: 'out/phpDebug.js',
      install: 'code --install-extension xdebug.php-debug && pecl install xdebug',
    },
  },
  {
    id: 'bashdb',
    extensions: ['.sh', '.bash'],
    command: [NODE, ADAPTER],
    // Its extension fills these in, and the adapter has no defaults.
    launch: {
      args: [],
      argsString: '',
      terminalKind: 'debugConsole',
      pathBash: 'bash',
      pathBashdb: `${ADAPTER_FOLDER}/bashdb_dir/bashdb`,
      pathBashdbLib: `${ADAPTER_FOLDER}/bashdb_dir`,
      pathCat: 'cat',
      pathMkfifo: 'mkfifo',
      pathPkill: 'pkill',
    },
    envAs: 'quotes',
    whereabouts: {
      extension: 'rogalmic.bash-debug',
      file: 'out/bashDebug.js',
      install: 'code --install-extension rogalmic.bash-debug',
    },
  },
];

/** Those that a `type` names, or that a user's row of this id replaces. */
export const builtInRowsNamed = (name: unknown): Row[] =>
  BUILT_IN_ROWS.filter((row) => namesOf(row).some((each) => each === name));
