/** The answer to one question about a variable, as far as it has been fetched. */
import type * as vscode from 'vscode';
import type { Link, ValueHistoryBody } from '../../../../worker/protocol/provenance';
import { argumentsOf, type ChosenValue, selectedFrame } from '../values/chosen';

export type Question = 'kediWhy' | 'kediValueHistory';

/** But for the first page of an origin, which has only the nearest links. */
const PAGE_LINKS = 1000;

export class Listing {
  note: string | undefined;
  /** In the order in which they came. */
  private readonly byId = new Map<number, Link>();
  /** The links of an origin from which a further page has started. */
  private readonly followed = new Set<number>();
  /** Set while a history has older values. */
  private before: number | undefined;

  constructor(
    readonly question: Question,
    readonly value: ChosenValue,
  ) {}

  get session(): vscode.DebugSession {
    return this.value.session;
  }

  get links(): Link[] {
    return [...this.byId.values()];
  }

  get hasMore(): boolean {
    return this.before !== undefined || this.unfollowed !== undefined;
  }

  sourcesOf({ from }: Link): Link[] {
    return from.flatMap((id) => this.byId.get(id) ?? []);
  }

  /** Both reject with a message for the user. */
  fetch(): Promise<void> {
    return this.request({ ...argumentsOf(this.value), count: this.question === 'kediWhy' ? undefined : PAGE_LINKS });
  }

  async fetchMore(): Promise<void> {
    const { before, value, unfollowed } = this;
    const frameId = selectedFrame()?.frameId;
    if (unfollowed) {
      await this.request({ link: unfollowed.id, frameId, count: PAGE_LINKS });
      this.followed.add(unfollowed.id);
    } else if (frameId === value.frameId) await this.request({ ...argumentsOf(value), before, count: PAGE_LINKS });
    // A link holds at any moment, but the name may now be another variable's.
    else throw new Error(`Another moment or frame is selected now. Ask for the history of ${value.title} again.`);
  }

  /** The first link of an origin that came from one which is not listed. */
  private get unfollowed(): Link | undefined {
    return this.links.find(
      ({ id, hasMore, from }) => hasMore && !this.followed.has(id) && from.some((each) => !this.byId.has(each)),
    );
  }

  private async request(args: object): Promise<void> {
    const { links, before, note } = (await this.session.customRequest(this.question, args)) as ValueHistoryBody;
    for (const link of links) if (!this.byId.has(link.id)) this.byId.set(link.id, link);
    this.before = before;
    this.note ??= note;
  }
}
