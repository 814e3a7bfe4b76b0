/** Checks of what the command line gives, and the option that several kinds of command take. */
import { type Command, InvalidArgumentError } from 'commander';
import { asTextLine } from '../client/plain-text';
import { statOf } from '../run/source-file';

export const PYTHON_OPTION = [
  '--python <python>',
  'the Python for embedded code: a path, a command, or "managed"',
] as const;

export interface PythonOption {
  python?: string;
}

/** The adapter would say so too, but in terms of a launch configuration. */
export function requireFile(cli: Command, path: string): void {
  if (!statOf(path)?.isFile()) cli.error(`error: there is no file ${asTextLine(path)}`);
}

export function parseDollars(text: string): number {
  const dollars = Number(text);
  if (dollars > 0 && dollars < Infinity) return dollars;
  throw new InvalidArgumentError('Give a number of US dollars above 0, such as 0.50.');
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('A port is a number up to 65535.');
}

export function parseRow(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Rows count from 1.');
}

export function parseScore(text: string): number {
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('A score is a number, such as 0.9.');
}

/** The ending keeps a slip from replacing the program. */
export function parseXmlPath(text: string): string {
  if (/\.xml$/i.test(text)) return text;
  throw new InvalidArgumentError('The name must end in .xml.');
}

export function addLiteral(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, name, literal] = /^([_\p{XID_Start}]\p{XID_Continue}*)\s*=(.*)$/su.exec(text) ?? [];
  if (name === undefined || literal === undefined) throw new InvalidArgumentError('Write it as NAME=LITERAL.');
  return { ...earlier, [name]: literal };
}
