/** What a request costs, from the list that comes with `@pydantic/genai-prices`. Nothing is fetched. */
import type * as Library from '@pydantic/genai-prices';
import { splitModelId } from '../../base/providers';
import type { TokenUsage } from '../protocol/calls';
import { makerOf } from './media-output';
import type { ModelRequest } from './request';

/** The prefixes that the list knows by another name. */
const LISTED_AS: Record<string, string> = { 'openai-chat': 'openai', 'openai-responses': 'openai' };

export class Prices {
  /** By model and server: the list, cut down to that model, since searching all of it is slow. */
  private readonly listings = new Map<string, Library.Provider | undefined>();

  private constructor(private readonly library: typeof Library) {}

  static async load(): Promise<Prices> {
    return new Prices(await import('@pydantic/genai-prices'));
  }

  /** In US dollars. Undefined if the model is not listed, or the provider left a count out. */
  of(
    { model, settings }: Pick<ModelRequest, 'model' | 'settings'>,
    usage: TokenUsage = {},
    url = '',
  ): number | undefined {
    // Reasoning is part of the output, and has no price of its own.
    const { reasoning_tokens, ...tokens } = usage;
    const id = splitModelId(model);
    if (!id || tokens.input_tokens === undefined || tokens.output_tokens === undefined) return undefined;
    // The tool's drawing is billed apart, and the reply does not count it.
    if (settings.output_media && makerOf(model)?.usesTool) return undefined;
    const { service_tier } = settings;
    const priceContext = typeof service_tier === 'string' ? { service_tier } : undefined;
    try {
      const key = `${model} ${url}`;
      if (!this.listings.has(key)) this.listings.set(key, this.listingOf(id.prefix, id.name, url));
      const provider = this.listings.get(key);
      return provider && this.library.calcPrice(tokens, id.name, { provider, priceContext })?.total_price;
    } catch {
      // The counts contradict each other, as when more tokens were cached than sent.
      return undefined;
    }
  }

  /** A server that the list knows sets the price, whichever prefix led there. */
  private listingOf(prefix: string, name: string, providerApiUrl: string): Library.Provider | undefined {
    const { findProvider, calcPrice } = this.library;
    const own = prefix.replace(/^gateway\//, '');
    const providerId = (providerApiUrl && findProvider({ providerApiUrl })?.id) || (LISTED_AS[own] ?? own);
    const found = calcPrice({}, name, { providerId });
    return found ? { ...found.provider, models: [found.model] } : undefined;
  }
}
