import type { Quirks } from '../../client/target';

/** What it takes to run one debug adapter. All that differs between languages is data of this shape. */
export interface Row extends Quirks {
  id: string;
  /** Other values of `type` that pick it, as editors' launch files spell them. */
  types?: string[];
  extensions?: string[];
  /** It takes a native executable, and a process given by its id alone. */
  isNative?: true;
  command: string[];
  /** The default is `stdio`. */
  transport?: 'stdio' | 'tcp_dial_in' | 'tcp_listen';
  launch?: Record<string, unknown>;
  attach?: Record<string, unknown>;
  /** The `type` that the adapter must be sent. */
  sentType?: string;
  /** The adapter's own names for fields of a launch. Null marks one that it lacks. */
  fields?: Record<string, string | null>;
  /**
   * How it takes `env`, if not as changes: as its own, to be `inherited`, as a `list` of NAME=value, or as values that
   * it pastes between a shell's single `quotes`.
   */
  envAs?: 'inherited' | 'list' | 'quotes';
  /** Its console takes the debugger's own commands, so an expression is sent as a watch. */
  hasCommandConsole?: true;
  /** Lines that debugging adds to the program's stderr, and that say nothing. */
  noise?: RegExp;
  /** A user's row has none: its command is run as it stands. */
  whereabouts?: Whereabouts;
}

/** Where an adapter may be installed, in the order of the search. */
export interface Whereabouts {
  /** What the user has named, in place of a search: the adapter's file, or the folder that holds `file`. */
  given?: string;
  /** Names on PATH, or whole paths. A final `*` stands for a version. */
  commands?: string[];
  /** The id of the VS Code extension that carries it. */
  extension?: string;
  /** Its file within that extension, or within its own folder. */
  file?: string;
  /** The least major version, as `--version` tells it. */
  oldest?: number;
  /** One line. */
  install: string;
}

/** In a built-in row: the file that was found, and the folder that holds its `file`. */
export const ADAPTER = '${adapter}';
export const ADAPTER_FOLDER = '${adapterFolder}';
/** In a built-in row: fields of the launch. A command that takes its arguments runs it itself. */
export const PROGRAM = '${program}';
export const ARGS = '${args}';
export const CWD = '${cwd}';

export const namesOf = ({ id, types = [] }: Row): string[] => [id, ...types];

export interface Presence {
  /** None where the line tells of a row that is not valid. */
  id?: string;
  isPresent: boolean;
  /** Where it is, or how to get it. */
  line: string;
}
