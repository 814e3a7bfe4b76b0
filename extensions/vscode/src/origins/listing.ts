/** The answer to one question about a variable, as far as it has been fetched. */
import type * as vscode from 'vscode';
import type { Link, ValueHistoryBody } from '../../../../worker/protocol/provenance';
import { argumentsOf, type ChosenValue, selectedFrame } from '../values/chosen';

export type Question = 'kediWhy' | 'kediValueHistory';

export class Listing {
  /** Newest first. */
  links: Link[] = [];
  note: string | undefined;
  private readonly byId = new Map<number, Link>();
  /** The arguments of each request that would bring more, the nearest first. */
  private readonly further: object[] = [];

  constructor(
    readonly question: Question,
    readonly value: ChosenValue,
  ) {}

  get session(): vscode.DebugSession {
    return this.value.session;
  }

  get hasMore(): boolean {
    return this.further.length > 0;
  }

  sourcesOf({ from }: Link): Link[] {
    return from.flatMap((id) => this.byId.get(id) ?? []);
  }

  /** Both reject with a message for the user. */
  async fetch(): Promise<void> {
    this.note = (await this.request(argumentsOf(this.value))).note;
  }

  async fetchMore(): Promise<void> {
    const [next] = this.further;
    // The frame that was asked about is gone after a jump.
    if (next) await this.request({ ...next, frameId: selectedFrame()?.frameId });
  }

  private async request(args: object): Promise<ValueHistoryBody> {
    const body = (await this.session.customRequest(this.question, args)) as ValueHistoryBody;
    for (const link of body.links) if (!this.byId.has(link.id)) this.byId.set(link.id, link);
    this.links = [...this.byId.values()].sort((a, b) => (b.moment ?? 0) - (a.moment ?? 0));
    const open = this.links.filter(({ hasMore, from }) => hasMore && from.some((id) => !this.byId.has(id)));
    const further = body.before === undefined ? open.map(({ id }) => ({ link: id })) : [{ before: body.before }];
    this.further.splice(0, Infinity, ...further);
    return body;
  }
}
