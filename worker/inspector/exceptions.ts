/** What an exception stop says of its error. */
import type { Masked } from '../../base/masked';
import type { Secrets } from '../../base/secrets';
import { type Site, stackOf } from '../interpreter/state';
import { budgets } from '../protocol/budgets';
import { EXCEPTION_ROW, EXCEPTION_SCOPE } from '../protocol/kedi-fields';
import type { Shown } from './snapshots/describing';
import type { ModelScopes } from './snapshots/model-scopes';
import type { StopCause } from './stopped-lane';

export function exceptionCause(
  { type, message, call }: { type: string; message: string; call?: number },
  traceback: string,
  secrets: Secrets,
): StopCause {
  const mask = (text: string): Masked => secrets.maskUpTo(text, budgets.modelStringChars);
  const exception = { type: mask(type), message: mask(message), traceback: mask(traceback), call };
  return { reason: 'exception', boundary: 'exception', exception };
}

export function exceptionScopes(value: Shown | undefined): ModelScopes | undefined {
  return value ? { [EXCEPTION_SCOPE]: { [EXCEPTION_ROW]: value } } : undefined;
}

/** For an error that has not left Python, and so has no trace of Kedi's. */
export function tracebackAt(site: Site): string {
  const lines = stackOf(site)
    .slice(0, budgets.frames)
    .map(({ scope: { activation }, at }) => `  ${activation.module.source.path}:${at.line} in ${activation.name}\n`);
  return `Traceback (most recent call last):\n${lines.reverse().join('')}`;
}
