import type { Secrets } from '../../base/secrets';
import type { Diagnostic } from '../../grammar/tree';
import type { Clients } from './clients';
import type { Dialect } from './dialect';

/** A file's syntax errors as data, for a client that marks them in its editor. */
export function sendDiagnostics(
  { clients, dialect, secrets }: { clients: Clients; dialect: Dialect; secrets: Secrets },
  path: string,
  diagnostics: Diagnostic[],
): void {
  clients.event('kediDiagnostics', {
    source: dialect.sourceOut(path),
    diagnostics: diagnostics.map(({ line, column, message, hint }) => ({
      line: dialect.lineOut(line),
      column: dialect.columnOut(column),
      message: secrets.mask(message),
      hint: secrets.mask(hint),
    })),
  });
}
