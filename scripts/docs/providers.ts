/** Where each prefix takes its key and its base URL from. */
import { type Provider, PROVIDERS } from '../../base/providers';
import { codes, list, namesByText } from './markdown';

const ALL = Object.entries(PROVIDERS);

/** Leaves out `<PREFIX>_BASE_URL`, of this prefix and of its other spellings, since the page explains that once. */
function sourcesOf({ keyVariables, isKeyOptional, baseUrlVariables, defaultBaseUrl }: Provider): string {
  const spellings = ALL.filter(([, other]) => other.keyVariables.join() === keyVariables.join());
  const explained = spellings.map(([prefix]) => `${prefix.toUpperCase().replace('-', '_')}_BASE_URL`);
  const urls = baseUrlVariables.filter((name) => !explained.includes(name)).concat(defaultBaseUrl ?? []);
  return [codes(keyVariables) + (isKeyOptional ? ' (optional)' : ''), codes(urls)].filter(Boolean).join('; ');
}

export function providers(): string {
  const entries = namesByText(ALL.map(([prefix, provider]) => [prefix, sourcesOf(provider)]));
  return list(entries.map(([prefixes, sources]) => `**${prefixes.join(', ')}**: ${sources}`));
}
