/** Everything that differs between Linux, macOS and Windows. */
import { type ChildProcess, execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';

export const isWindows = process.platform === 'win32';
export const systemName = isWindows ? 'Windows' : process.platform === 'darwin' ? 'macOS' : 'Linux';

/** By address: `localhost` means IPv6 on some systems and IPv4 on others. */
export const LOOPBACK = '127.0.0.1';

/** Where command-line tools such as gcloud keep a user's settings. */
export function userConfigFolder(): string {
  return (isWindows && process.env.APPDATA) || join(homedir(), '.config');
}

export const defaultPythonCommand = isWindows ? 'python' : 'python3';

/** The field of a `launch.json` entry that holds its settings for this system. */
export const launchJsonPlatform = isWindows ? 'windows' : process.platform === 'darwin' ? 'osx' : 'linux';

/** The spelling under which two names of environment variables are the same. */
export function environmentName(name: string, platform: NodeJS.Platform = process.platform): string {
  return platform === 'win32' ? name.toUpperCase() : name;
}

/**
 * Spawn options for a process that `endProcessTree` will end. It leads a session and a group of its own, except on
 * Windows, where a child that is not detached dies with its parent.
 */
export const processTreeOptions = { detached: !isWindows, windowsHide: true } as const;

/** Our Node is an editor's executable on Windows: a windowed program, which no shell waits for or gives its console. */
export const nodeLacksConsole = isWindows && !!process.env.ELECTRON_RUN_AS_NODE;

/** Whether a process can open `/dev/stdout` when that is a socket. Windows has no such name. */
export const opensSocketsByName = process.platform !== 'linux';

/**
 * Whether a signal that we got is taken to be for our whole job, children included, as a terminal's Ctrl-C or hang-up
 * is. Node does not say who sent it, so this goes by whether we lead a process group or are in a terminal's foreground.
 */
export async function reachesWholeJob(signal: NodeJS.Signals): Promise<boolean> {
  if (isWindows || signal === 'SIGTERM') return false;
  const fields = process.platform === 'linux' ? statFields('self') : undefined;
  const [group, foreground] = fields
    ? [fields[GROUP_FIELD], fields[FOREGROUND_FIELD]]
    : (await ps('-o', 'pgid=,tpgid=', '-p', String(process.pid)).catch(() => '')).trim().split(/\s+/);
  return Number(group) === process.pid || group === foreground;
}

/**
 * Sends a signal to a child, or to all others in our process group. On Windows nothing is
 * sent: a console gives Ctrl-C to each of its processes, and any other signal would kill.
 */
export function relaySignal(signal: NodeJS.Signals, pid: number | 'group'): void {
  if (isWindows) return;
  if (pid === 'group') process.on(signal, () => undefined);
  process.kill(pid === 'group' ? 0 : pid, signal);
}

/** For a process that shares a Windows console with the one that is to deal with Ctrl-C. */
export function surviveConsoleInterrupt(): void {
  if (isWindows) process.on('SIGINT', () => undefined);
}

const POLL_MS = 10;
const TASKKILL_MS = 3000;
/** In `/proc/PID/stat`, from 0 and without the command's name. */
const [GROUP_FIELD, FOREGROUND_FIELD, START_TIME_FIELD] = [3, 6, 20];

/**
 * The name of a variable for the environment of a process that `endProcessTree` will end. Each tree has a name of its
 * own, so a debugger that runs under another carries both.
 */
export function newTreeMarker(): string {
  return `KEDI_DEBUGGER_RUN_${process.pid}_${Math.random().toString().slice(2)}`;
}

/**
 * Asks a process and its descendants to end, and kills those that are left after `graceMs`. Never rejects. A daemon,
 * which has left the group and outlived its parent, is found only on Linux, by the `marker` that it inherited.
 */
export async function endProcessTree(root: ChildProcess | 'self', marker: string, graceMs: number): Promise<void> {
  const { pid } = root === 'self' ? process : root;
  if (pid === undefined) return;
  if (isWindows) return endWindowsTree(root, pid);
  const groups = new Set([pid]);
  const survivors = async (): Promise<ProcessEntry[]> => findTree(groups, await listProcesses(marker));
  let left = await survivors();
  const waitForTheirEnd = async (): Promise<void> => {
    const deadline = performance.now() + graceMs;
    do await delay(POLL_MS);
    while ((left = await survivors()).length > 0 && performance.now() < deadline);
  };
  if (graceMs > 0) {
    signalTree(groups, left, 'SIGTERM');
    await waitForTheirEnd();
  }
  signalTree(groups, left, 'SIGKILL');
  // Even a killed process lives until the system next runs it.
  if (graceMs > 0 && left.length > 0) await waitForTheirEnd();
}

/**
 * Windows has no polite way to ask. `taskkill` follows parentage, but a policy may forbid it and it misses orphans.
 * Job objects do not need it: Node keeps its children in one that ends with it, and the kernel all its descendants.
 */
async function endWindowsTree(root: ChildProcess | 'self', pid: number): Promise<void> {
  // Windows soon gives the id of an ended process to another.
  if (root !== 'self' && (root.exitCode ?? root.signalCode) !== null) return;
  // By its full path, since Windows looks in the working directory first.
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  try {
    await promisify(execFile)(taskkill, ['/pid', String(pid), '/t', '/f'], { windowsHide: true, timeout: TASKKILL_MS });
  } catch {
    // The jobs remain.
  }
  if (root === 'self') process.kill(pid, 'SIGKILL');
  else root.kill('SIGKILL');
}

/** Waits, for at most `timeoutMs`, until a process is the last of its tree. */
export async function awaitDescendants(pid: number, marker: string, timeoutMs: number): Promise<void> {
  const groups = new Set([pid]);
  const deadline = performance.now() + timeoutMs;
  while (findTree(groups, await listProcesses(marker)).length > 1 && performance.now() < deadline) await delay(POLL_MS);
}

/** The variables that a process started with. Only Linux tells them, and only of a process that we may debug. */
export async function environmentOfProcess(pid: number): Promise<Record<string, string>> {
  const text = process.platform === 'linux' ? await readFile(`/proc/${pid}/environ`, 'utf8').catch(() => '') : '';
  return Object.fromEntries(
    [...text.matchAll(/([^\0=]+)=([^\0]*)/g)].map(([, name = '', value = '']) => [name, value]),
  );
}

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  isMarked?: boolean;
}

/**
 * The members of a tree, whose `groups` this completes. A group holds even the orphans of its members, and parentage
 * finds the descendants that left it. A marked process brings in its group only if it leads it.
 */
function findTree(groups: Set<number>, processes: ProcessEntry[]): ProcessEntry[] {
  const members = new Map<number, ProcessEntry>();
  for (let known = -1; known < members.size;) {
    known = members.size;
    for (const entry of processes) {
      if (members.has(entry.parent) || (entry.isMarked && entry.pid === entry.group)) groups.add(entry.group);
      if (entry.isMarked || groups.has(entry.group)) members.set(entry.pid, entry);
    }
  }
  return [...members.values()];
}

function signalTree(groups: Set<number>, members: ProcessEntry[], signal: NodeJS.Signals): void {
  const outsideGroups = members.filter(({ group }) => !groups.has(group)).map(({ pid }) => pid);
  // The leader's group comes last, since the worker ends its own tree when the supervisor is gone.
  for (const target of [...outsideGroups, ...[...groups].reverse().map((group) => -group)]) {
    try {
      process.kill(target, signal);
    } catch {
      // It has ended already.
    }
  }
}

/** The living processes, or none where the system will not list them. Small Linux images have no `ps`. */
async function listProcesses(marker: string): Promise<ProcessEntry[]> {
  try {
    return process.platform === 'linux' ? listFromProc(marker) : await listFromPs();
  } catch {
    return [];
  }
}

async function ps(...options: string[]): Promise<string> {
  return (await promisify(execFile)('/bin/ps', options)).stdout;
}

async function listFromPs(): Promise<ProcessEntry[]> {
  const table = await ps('-A', '-o', 'pid=,state=,ppid=,pgid=');
  return table.split('\n').flatMap((line) => livingEntry(line.trim().split(/\s+/)) ?? []);
}

/** The command's name, in brackets, is the only field that may hold spaces. */
function statFields(pid: string): string[] {
  return readProc(pid, 'stat')
    .replace(/ \(.*\)/s, '')
    .split(' ');
}

function listFromProc(marker: string): ProcessEntry[] {
  const ownStart = Number(statFields('self')[START_TIME_FIELD]);
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    const fields = statFields(pid);
    const entry = livingEntry(fields);
    // A process older than this one is no descendant, so its environment is not read.
    if (!entry || Number(fields[START_TIME_FIELD]) < ownStart) return [];
    return { ...entry, isMarked: `\0${readProc(pid, 'environ')}`.includes(`\0${marker}=`) };
  });
}

/** Empty for a process that has just ended, or is another user's. */
function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function livingEntry([pid, state, parent, group]: string[]): ProcessEntry | undefined {
  if (state === undefined || state.startsWith('Z')) return undefined;
  return { pid: Number(pid), parent: Number(parent), group: Number(group) };
}

/** The interpreter of a virtual environment, or of a conda one, which on Windows keeps it at the top. */
export function pythonIn(folder: string, layout: 'venv' | 'conda' = 'venv'): string {
  return isWindows ? join(folder, layout === 'venv' ? 'Scripts' : '', 'python.exe') : join(folder, 'bin', 'python');
}
