export { CommandLine, commandLine } from './command-line';
export { MODEL_KEY, ModelServer, type Turn } from './model-server';
export { ENTRY, type Files, lines, Project, PYTHON, ROOT } from './project';
export { Pty } from './pty';
export { debug, debugToStop, type LaunchOptions, type Outcome, run, Session } from './session';
export { Stop, valuesOf } from './stop';
