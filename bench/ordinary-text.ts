/** Text with no credential in it, but much that resembles one. It is the same on every call. */
import { createHash } from 'node:crypto';

export function ordinaryText(chars: number): string {
  let text = '';
  for (let n = 0; text.length < chars; n++) {
    const digest = createHash('sha256').update(String(n)).digest();
    const hex = digest.toString('hex');
    const uuid = hex.slice(0, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    const record = { id: uuid, key: hex, job: `task-${uuid}`, integrity: `sha256-${digest.toString('base64')}` };
    text += [
      `The secretary kept the key to room ${n}, a token of trust. Bearer bonds need no password: ask at the desk.`,
      `Commit ${hex.slice(0, 40)} is at https://example.com:8443/risk-assessment-${n}/files?key=${uuid}&page=2.`,
      `def load_customer_record_${n}(self, api_key=None, password=DEFAULT_PASSWORD, max_tokens=4096):`,
      '    return connect(f"postgres://{user}:{password}@db/shop", access_token=self.settings.oauth2_token)',
      JSON.stringify(record),
      '',
    ].join('\n');
  }
  return text;
}
