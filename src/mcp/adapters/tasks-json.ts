/** A task of VS Code's `tasks.json` as the commands that it runs. Errors name fields, and never quote a value. */
import { join } from 'node:path';
import * as z from 'zod/mini';
import { isRecord } from '../../../base/json';
import { launchJsonPlatform } from '../../../base/platform';
import { defaultShell, quotedFor, type Shell, shellAt } from '../../../base/shell';
import { resolvePath } from '../../launch/paths';
import { readSettingsFile } from '../../settings-file';
import { checked } from './fields';
import { expandMacros } from './launch-json';

export interface Task {
  label: string;
  command: string[];
  /** Its last argument is a line for a shell, and is quoted already. */
  isVerbatim: boolean;
  /** As a person would type it. */
  shown: string;
  cwd: string;
  env: Record<string, string>;
}

type Fields = Record<string, unknown>;

const text = z.optional(z.string());
const word = z.union([z.string(), z.object({ value: z.string(), quoting: z.enum(['escape', 'strong', 'weak']) })]);
type Word = z.output<typeof word>;

const fileSchema = z.looseObject({ tasks: z._default(z.array(z.unknown()), []) });

const shapeSchema = z.object({
  type: text,
  isBackground: z.optional(z.boolean()),
  dependsOn: z.optional(z.union([z.string(), z.array(z.string())], 'must be a label or a list of labels')),
});

const commandSchema = z.object({
  command: word,
  args: z._default(z.array(word), []),
  options: z.object({
    cwd: text,
    env: z.record(z.string(), z.string()),
    shell: z.optional(z.object({ executable: text, args: z.optional(z.array(z.string())) })),
  }),
});

/** Those that it depends on come first, each once. All are checked before any runs. */
export async function readTasks(label: string, workspace: string): Promise<Task[]> {
  const path = join(workspace, '.vscode', 'tasks.json');
  const content = await readSettingsFile(path);
  if (content === undefined) throw new Error(`The launch needs the task "${label}", and there is no ${path}.`);
  const file = checked(fileSchema, content, path);
  const listed = file.tasks.filter(isRecord);
  const { type, command, args, options } = layered(file, file[launchJsonPlatform]);
  const tasks: Task[] = [];
  const states = new Map<string, 'open' | 'done'>();

  const visit = (name: string): void => {
    const subject = `The task "${name}" of ${path}`;
    if (states.get(name) === 'open') throw new Error(`${subject} depends on itself.`);
    if (states.has(name)) return;
    states.set(name, 'open');
    const own = findTask(listed, name, path);
    const written = layered(own, own[launchJsonPlatform]);
    const isOnlyGroup = written.command === undefined && written.dependsOn !== undefined;
    const inherited = written.command === undefined && !isOnlyGroup ? { command, args } : {};
    const fields = layered({ type, options, ...inherited }, written);
    const shape = checked(shapeSchema, fields, subject);
    if (shape.isBackground) throw new Error(`${subject} runs in the background, which only an editor can follow.`);
    if (!['shell', 'process', undefined].includes(shape.type)) {
      throw new Error(`${subject} has the type "${shape.type}". Only "shell" and "process" run outside an editor.`);
    }
    for (const needed of [shape.dependsOn ?? []].flat()) visit(needed);
    if (!isOnlyGroup) tasks.push(taskOf(name, fields, workspace, subject));
    states.set(name, 'done');
  };
  visit(label);
  return tasks;
}

function findTask(listed: Fields[], label: string, path: string): Fields {
  const [task, twin] = listed.filter((each) => each.label === label);
  if (twin) throw new Error(`${path} has several tasks labelled "${label}". Rename one.`);
  if (task) return task;
  const labels = listed.flatMap((each) => (typeof each.label === 'string' ? JSON.stringify(each.label) : []));
  throw new Error(`${path} has no task labelled "${label}". It has ${labels.join(', ') || 'none'}.`);
}

/** A field of `over` wins, except that `options` and its `env` are merged. */
function layered(under: Fields, over: unknown): Fields {
  const objectAt = (value: unknown, key: string): Fields => (isRecord(value) && isRecord(value[key]) ? value[key] : {});
  const [lower, upper] = [objectAt(under, 'options'), objectAt(over, 'options')];
  const env = { ...objectAt(lower, 'env'), ...objectAt(upper, 'env') };
  return { ...under, ...(isRecord(over) && over), options: { ...lower, ...upper, env } };
}

function taskOf(label: string, fields: Fields, workspace: string, subject: string): Task {
  const written = checked(commandSchema, fields, subject);
  const { command, args, options } = expandMacros(written, workspace, subject, () => false) as typeof written;
  const place = { label, cwd: resolvePath(options.cwd ?? '.', workspace), env: options.env };
  const { executable, args: flags } = options.shell ?? {};
  const shell = executable === undefined ? defaultShell() : shellAt(executable);
  const words = [command, ...args];
  const quoted = words.map((each) => quotedWord(each, shell));
  if (fields.type !== 'shell') {
    const plain = words.map((each) => (typeof each === 'string' ? each : each.value));
    return { ...place, command: plain, isVerbatim: false, shown: quoted.join(' ') };
  }
  // A command without arguments is a whole line, unless only a macro has put a space in it.
  const isLine = args.length === 0 && typeof written.command === 'string' && hasBareSpace(written.command, shell);
  const line = isLine ? (command as string) : quoted.join(' ');
  const last = shell.commandOf(line, !isLine && quoted[0] !== command);
  return { ...place, command: [shell.path, ...(flags ?? shell.flags), last], isVerbatim: shell.isCmd, shown: line };
}

/** As in the editor, a plain word is quoted only for its spaces, so `*.c` and `&&` keep their meaning. */
function quotedWord(each: Word, shell: Shell): string {
  if (typeof each !== 'string') return quotedFor(shell, each.value, each.quoting);
  return hasBareSpace(each, shell) ? quotedFor(shell, each, 'strong') : each;
}

function hasBareSpace(value: string, { escape }: Shell): boolean {
  return value
    .replaceAll(`${escape} `, '')
    .replace(/"[^"]*"|'[^']*'/g, '')
    .includes(' ');
}
