/** Which proxy carries a request. The rules are those of httpx, through which Kedi sends its own. */
import { BlockList, isIP } from 'node:net';

export const PROXY_VARIABLES = /^(?:https?|all|no)_proxy$/i;
const PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks5h:'];
const EXEMPTION = /^(?:([a-z\d]+):\/\/)?(\[[^\]]*\]|[^:/]*)(?::(\d+))?(\/.*)?$/;

export interface Proxy {
  variable: string;
  url: URL;
}

/** Throws if the setting that applies to `target` names no usable proxy. */
export function proxyFor(target: URL): Proxy | undefined {
  const chosen = setting(target.protocol.slice(0, -1)) ?? setting('all');
  const exemptions = setting('no')?.value.toLowerCase().split(',') ?? [];
  if (!chosen || exemptions.some((entry) => exempts(entry.trim(), target))) return undefined;
  const { variable, value } = chosen;
  const text = value.includes('://') ? value : `http://${value}`;
  // The value may hold a password, so no message quotes it.
  if (!URL.canParse(text)) throw new Error(`${variable} is not the URL of a proxy`);
  const url = new URL(text);
  if (!PROTOCOLS.includes(url.protocol)) {
    throw new Error(`${variable} must start with one of ${PROTOCOLS.map((each) => `${each}//`).join(', ')}`);
  }
  return { variable, url };
}

/** The lower-case name wins, even when it is empty. */
function setting(stem: string): { variable: string; value: string } | undefined {
  const lower = `${stem}_proxy`;
  const names = Object.keys(process.env).filter((name) => name.toLowerCase() === lower);
  const variable = names.includes(lower) ? lower : names.findLast((name) => process.env[name]);
  const value = variable && process.env[variable];
  return value ? { variable, value } : undefined;
}

/** Whether an entry of `NO_PROXY` covers the target. One that cannot be read covers nothing. */
function exempts(entry: string, target: URL): boolean {
  if (entry === '*' || entry === '') return entry === '*';
  const bracketed = entry.replace(/^[^/]+/, (start) => (isIP(start) === 6 ? `[${start}]` : start));
  const [, scheme, host, port, path] = EXEMPTION.exec(bracketed) ?? [];
  if (host === undefined) return false;
  if (scheme && scheme !== 'all' && `${scheme}:` !== target.protocol) return false;
  if (port && Number(port) !== Number(target.port || (target.protocol === 'https:' ? 443 : 80))) return false;
  const [address, wanted] = [bare(host), bare(target.hostname)];
  if (isIP(address)) return liesWithin(wanted, address, path?.slice(1));
  if (scheme) return host === '' || host === '*' || matches(wanted, host);
  return !path && matches(wanted, entry === 'localhost' || host.startsWith('*.') ? host : `*${host}`);
}

/** `*.name` stands for the names below it, and `*name` for those and itself. */
function matches(host: string, pattern: string): boolean {
  if (pattern.startsWith('*.')) return host.endsWith(pattern.slice(1));
  if (pattern.startsWith('*')) return host === pattern.slice(1) || host.endsWith(`.${pattern.slice(1)}`);
  return host === pattern;
}

function liesWithin(host: string, network: string, bits: string | undefined): boolean {
  const [family, width] = isIP(network) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const prefix = bits ? (/^\d+$/.test(bits) ? Number(bits) : Infinity) : width;
  if (isIP(host) !== isIP(network) || prefix > width) return false;
  const addresses = new BlockList();
  addresses.addSubnet(network, prefix, family);
  return addresses.check(host, family);
}

/** Without the brackets of an IPv6 address. */
export function bare(hostname: string): string {
  return hostname.replace(/^\[(.*)\]$/, '$1');
}
