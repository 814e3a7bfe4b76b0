/** What an exception stop says of its error. */
import type { Masked } from '../../base/masked';
import type { Secrets } from '../../base/secrets';
import { type Failure, type Site, stackOf } from '../interpreter/state';
import { budgets } from '../protocol/budgets';
import { EXCEPTION_ROW, EXCEPTION_SCOPE } from '../protocol/kedi-fields';
import { offerFor } from './recovery-offer';
import type { Shown } from './snapshots/describing';
import type { ModelScopes } from './snapshots/model-scopes';
import type { StopCause } from './stopped-lane';

export function exceptionCause(
  { type, message, call }: { type: string; message: string; call?: number },
  traceback: string,
  secrets: Secrets,
  failure?: Failure,
): StopCause {
  const mask = (text: string): Masked => secrets.maskUpTo(text, budgets.modelStringChars);
  const exception = { type: mask(type), message: mask(message), traceback: mask(traceback), call };
  const offer = failure && offerFor(failure);
  const recovery = offer && { what: offer.what, needs: offer.needs === undefined ? undefined : mask(offer.needs) };
  return { reason: 'exception', boundary: 'exception', exception, recovery };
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

/** Why a stop has nothing to retry or skip. */
export function noRecovery({ reason }: StopCause, { action }: { action: string }): string {
  return reason === 'exception'
    ? `This error is not that of a Kedi statement or model call, so there is nothing to ${action}. Fix its cause, and restart reusing answers.`
    : `This lane is not stopped at an error, so there is nothing to ${action}.`;
}
