/** The authorities that TLS trusts. As in Python, `SSL_CERT_FILE`, or else `SSL_CERT_DIR`, replaces the usual ones. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const CERTIFICATE_VARIABLES = /^(?:SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;
/** OpenSSL finds a certificate in a folder only under the name that `openssl rehash` gives it. */
const HASHED_NAME = /^[\da-f]{8}\.\d+$/;

/** A variable leads to no certificate. */
export class CertificateSettingError extends Error {}

/** As PEM. Undefined where no variable changes them. */
export function trustedCertificates(usual: () => readonly string[]): string[] | undefined {
  const own = read('SSL_CERT_FILE', (file) => [file]) ?? read('SSL_CERT_DIR', hashedFiles);
  const extra = read('NODE_EXTRA_CA_CERTS', (file) => [file]);
  return (own ?? extra) && [...(own ?? usual()), ...(extra ?? [])];
}

function read(variable: string, filesAt: (path: string) => string[]): string[] | undefined {
  const path = process.env[variable];
  if (!path) return undefined;
  let texts: string[];
  try {
    texts = filesAt(path).map((file) => readFileSync(file, 'utf8'));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new CertificateSettingError(`${variable} names ${path}, which cannot be read (${code})`);
  }
  if (texts.some((text) => text.includes('CERTIFICATE-----'))) return texts;
  const wanted = filesAt === hashedFiles ? 'under a name from "openssl rehash"' : 'in PEM form';
  throw new CertificateSettingError(`${variable} names ${path}, which holds no certificate ${wanted}`);
}

function hashedFiles(folders: string): string[] {
  return folders
    .split(delimiter)
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (HASHED_NAME.test(name) ? join(folder, name) : [])))
    .filter((file) => existsSync(file));
}
