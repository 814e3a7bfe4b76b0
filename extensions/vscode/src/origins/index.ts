/** The Value Origin view: where a variable's value came from, or each value that it took. A row goes to its moment. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import type { Link } from '../../../../worker/protocol/provenance';
import { DEBUG_TYPE, registerCommand, setContext } from '../adapter';
import { goTo, revealLine, uriOf } from '../moments';
import { chosenValue, type MenuItem, selectedFrame } from '../values/chosen';
import { Listing, type Question } from './listing';
import { rowOf } from './rows';

const VIEW = 'kediDebugger.origin';
const MORE = 'more';
type Entry = Link | typeof MORE;

const WORDS: Record<Question, { command: string; heading: (name: string) => string }> = {
  kediWhy: { command: 'Where Did This Come From?', heading: (name) => `Where ${name} came from, newest first.` },
  kediValueHistory: { command: 'Show Value History', heading: (name) => `The values of ${name}, newest first.` },
};

export function registerOrigins(): vscode.Disposable {
  const origins = new OriginView();
  return vscode.Disposable.from(
    origins.view,
    registerCommand('why', (item?: MenuItem) => origins.ask('kediWhy', item)),
    registerCommand('valueHistory', (item?: MenuItem) => origins.ask('kediValueHistory', item)),
    registerCommand('followLink', (entry: Entry) => origins.follow(entry)),
    registerCommand('goToEnd', goToEnd),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: (session) => ({
        onDidSendMessage: ({ event }: DebugProtocol.Event) => event === 'kediRestarted' && origins.forget(session),
      }),
    }),
    vscode.debug.onDidTerminateDebugSession((session) => origins.forget(session)),
  );
}

function goToEnd(): Promise<void> {
  const frame = selectedFrame();
  if (!frame) throw new Error('Go to Latest Moment needs a Kedi program that is stopped.');
  return goTo(frame.session, { edge: 'end' });
}

class OriginView implements vscode.TreeDataProvider<Entry> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private listing: Listing | undefined;

  async ask(question: Question, item: MenuItem | undefined): Promise<void> {
    const value = await chosenValue(item, WORDS[question].command);
    if (!value) return;
    const listing = new Listing(question, value);
    await listing.fetch();
    await this.show(listing);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  async follow(entry: Entry): Promise<void> {
    const { listing } = this;
    if (!listing) return;
    if (entry === MORE) {
      await listing.fetchMore();
      return void this.show(this.listing);
    }
    const { moment, source, line } = entry;
    // A program that has gone on running shows no moment.
    if (moment !== undefined && selectedFrame()?.session.id === listing.session.id)
      return goTo(listing.session, { moment });
    if (source && line) await revealLine(uriOf(source, listing.session), line);
  }

  /** A link means nothing outside its run. */
  forget({ id }: vscode.DebugSession): void {
    if (this.listing?.session.id === id) void this.show(undefined);
  }

  getChildren(): Entry[] {
    const { links = [], hasMore } = this.listing ?? {};
    return hasMore ? [...links, MORE] : links;
  }

  getTreeItem(entry: Entry): vscode.TreeItem {
    const row =
      entry === MORE
        ? Object.assign(new vscode.TreeItem('Show More'), { iconPath: new vscode.ThemeIcon('ellipsis') })
        : rowOf(entry, this.listing?.sourcesOf(entry) ?? []);
    row.command = { title: 'Go to Its Moment', command: 'kediDebugger.followLink', arguments: [entry] };
    return row;
  }

  private show(listing: Listing | undefined): Thenable<unknown> {
    this.listing = listing;
    this.view.message = listing && `${WORDS[listing.question].heading(listing.value.title)} ${listing.note ?? ''}`;
    this.changed.fire(undefined);
    return setContext('hasOrigin', listing !== undefined);
  }
}
