/** The extension's side of the Model Calls view: its page, and the messages both ways. */
import * as vscode from 'vscode';
import { showError } from '../adapter';
import { goTo, revealLine, uriOf } from '../moments';
import { loadPage } from '../page';
import { isTrace } from '../traces/files';
import type { FromView, Question, ToView } from './messages';
import { movedLine } from './moved-line';
import { Search } from './search';
import type { WatchedSession } from './watched-session';

/** Changes are sent in batches, so a burst of calls causes one redraw. */
const BATCH_MS = 50;

export class ModelCallsView implements vscode.WebviewViewProvider {
  private webview: vscode.Webview | undefined;
  private shown: WatchedSession | undefined;
  private selected: number | undefined;
  /** The run that the page knows, and its calls that have changed since. */
  private sentRun: number | undefined;
  private readonly unsent = new Set<number>();
  private readonly search = new Search();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly assets: vscode.Uri) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    webview.onDidReceiveMessage((message: FromView) => this.receive(webview, message));
    view.onDidDispose(() => (this.webview = undefined));
    loadPage(webview, this.assets, 'model-calls', 'Model Calls');
  }

  show(watched: WatchedSession): void {
    this.shown = watched;
    this.changed(watched);
  }

  changed(watched: WatchedSession, id?: number): void {
    if (watched !== this.shown || !this.webview) return;
    if (id !== undefined) this.unsent.add(id);
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  focusList(): void {
    this.post({ kind: 'focus' });
  }

  /** Rejects with a message for the user. */
  async goToSelected(): Promise<void> {
    if (!this.shown || this.selected === undefined) throw new Error('Select a call in the Model Calls view first.');
    await goTo(this.shown.session, { call: this.selected });
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.shown) return;
    const { run, calls: store, stops, followed, samples, nowMs, isOver, session } = this.shown;
    if (run === this.sentRun) this.search.judge(store, this.unsent);
    else {
      this.selected = undefined;
      this.search.restart(store);
    }
    const canRestart = session.configuration.request === 'launch' && !isTrace(session.configuration.program);
    const state = { stops, followed, samples, nowMs, isOver, canRestart };
    const calls = [...(run === this.sentRun ? this.unsent : store.ids)].flatMap((id) => store.summary(id) ?? []);
    this.post({ kind: 'update', run, calls, firstId: store.firstId, found: this.search.found, ...state });
    if (this.selected !== undefined && this.unsent.has(this.selected)) this.sendDetails(this.selected);
    this.sentRun = run;
    this.unsent.clear();
  }

  private async receive(webview: vscode.Webview, message: FromView): Promise<void> {
    switch (message.kind) {
      case 'ready':
        this.webview = webview;
        this.sentRun = undefined;
        this.search.ask('', undefined);
        return this.flush();
      case 'select':
        return this.sendDetails((this.selected = message.id));
      case 'reveal':
        return this.reveal(message.id);
      case 'open':
        return this.open(message.id);
      case 'copy':
        return vscode.env.clipboard.writeText(message.text);
      case 'find':
        this.search.ask(message.text, this.shown?.calls);
        return this.flush();
      case 'command':
        return vscode.commands.executeCommand(`kediDebugger.${message.command}`, {
          sessionId: this.shown?.session.id,
          call: message.id,
        });
      case 'cancel':
        return this.shown?.cancelSample(message.id);
      case 'sample':
      case 'take':
        return this.answer(message);
      case 'edit':
        try {
          await this.shown?.edit(message.id, message.field, message.text);
          this.flush();
          return this.post({ kind: 'edited', id: message.id });
        } catch (error) {
          return this.post({ kind: 'edited', id: message.id, problem: (error as Error).message });
        }
    }
  }

  private async answer({ kind, args, ticket }: Question & { ticket: number }): Promise<void> {
    try {
      const { shown } = this;
      const body: unknown = await (kind === 'sample'
        ? shown?.sample(args)
        : shown?.session.customRequest('kediTakeSample', args));
      this.flush();
      this.post({ kind: 'answer', ticket, body });
    } catch (error) {
      this.post({ kind: 'answer', ticket, problem: (error as Error).message });
    }
  }

  private sendDetails(id: number): void {
    const call = this.shown?.calls.details(id);
    if (call) this.post({ kind: 'details', call });
  }

  /** A live program stays where it is, since in the past its prompts and answers cannot be changed. */
  private async open(id: number): Promise<void> {
    const { session, isOver, stops } = this.shown ?? {};
    const threadId = stops?.find((stop) => stop.id === id)?.threadId;
    const selected = vscode.debug.activeStackItem;
    if (session && threadId !== undefined && (selected?.session.id !== session.id || selected.threadId !== threadId)) {
      // The lane may have gone on meanwhile.
      return session.customRequest('kediShowStop', { threadId }).then(undefined, () => this.reveal(id));
    }
    if (!session || isOver || !isTrace(session.configuration.program)) return this.reveal(id);
    await goTo(session, { call: id }).catch((error: Error) => {
      showError(error.message);
      return this.reveal(id);
    });
  }

  private async reveal(id: number): Promise<void> {
    const { shown } = this;
    const call = shown?.calls.summary(id);
    if (!shown || !call?.source.path || (call.source.sourceReference && shown.isOver)) return;
    const uri = uriOf(call.source, shown.session);
    const ran = await shown.texts.get(call.source.path);
    // Opening it, below, tells the user of a file that has gone.
    const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
    const line = ran === undefined || !document ? call.line : movedLine(ran, document.getText(), call.line - 1) + 1;
    await revealLine(uri, line);
  }

  private post(message: ToView): void {
    void this.webview?.postMessage(message);
  }
}
