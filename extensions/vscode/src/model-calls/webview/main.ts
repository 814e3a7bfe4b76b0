/** The Model Calls page: keeps what the extension sends, and hands it to the timeline and the details. */
import { CallBrowser } from '../../../../../pages/calls/browser';
import { element } from '../../../../../pages/elements';
import type { CallStop, ListedCall, ToView, Update } from '../messages';
import { ask, post, settle } from './post';

/** How often a bar grows while its request is in flight. */
const TICK_MS = 200;

const calls = new Map<number, ListedCall>();
let last: Update | undefined;
let ticker: number | undefined;
let isBrowsing = false;

const browser = new CallBrowser({
  choose(id) {
    select(id);
    post({ kind: isBrowsing ? 'reveal' : 'open', id });
  },
  find: (text) => post({ kind: 'find', text }),
  command: (id, command) => post({ kind: 'command', id, command }),
  sampling: {
    sample: (args) => ask({ kind: 'sample', args }),
    take: (id, group) => ask({ kind: 'take', args: { id, group } }),
    cancel: (id) => post({ kind: 'cancel', id }),
  },
  copy: (text) => post({ kind: 'copy', text }),
  reveal: (id) => post({ kind: 'reveal', id }),
  edit: (id, field, text) => post({ kind: 'edit', id, field, text }),
});
const { timeline, details, finder, root: main } = browser;
main.hidden = true;
// A stop takes the keyboard to the editor, so the keys that move through the list must cause none.
main.addEventListener('keydown', ({ key, target }) => (isBrowsing = key !== 'Enter' || target !== timeline.root), {
  capture: true,
});
timeline.root.addEventListener('pointerdown', () => (isBrowsing = false), { capture: true });
const empty = element(
  'p',
  { className: 'empty' },
  'Model calls appear here as a Kedi program makes them under the debugger.',
);

function select(id: number): void {
  if (id !== timeline.selected) {
    // Until they arrive, the details are another call's.
    details.root.inert = true;
    post({ kind: 'select', id });
  }
  browser.select(id);
}

/** The page gets the keyboard when the view is shown, and then no part of it has it yet. */
function focusList(): void {
  if (document.hasFocus() && document.activeElement === document.body) timeline.root.focus();
}

function applyUpdate(update: Update): void {
  const { run, stops, followed, found, samples, firstId, nowMs, isOver } = update;
  if (run !== last?.run) {
    last = undefined;
    calls.clear();
    timeline.select(undefined);
    details.clear();
  }
  for (const call of update.calls) calls.set(call.id, call);
  for (let id = last?.firstId ?? firstId; id < firstId; id++) calls.delete(id);
  const wasKnown = (stop: CallStop): boolean =>
    last?.stops.some(({ id, boundary }) => id === stop.id && boundary === stop.boundary) ?? false;
  const newStop = stops.findLast((stop) => !wasKnown(stop));
  const wanted = newStop ?? (followed?.turn === last?.followed?.turn ? undefined : followed);
  last = update;

  const all = [...calls.values()];
  const wasEmpty = main.hidden;
  main.hidden = all.length === 0;
  empty.hidden = !main.hidden;
  if (wasEmpty) focusList();
  const shown = { calls: all, found: found.ids, stops, samples, nowMs };
  browser.show(shown);
  finder.tell(found.problem);
  details.canRestart = update.canRestart;
  details.showStops(stops);
  if (wanted && calls.has(wanted.id) && !details.isEditing) select(wanted.id);
  else if (timeline.selected === undefined && all[0]) select(all[0].id);

  window.clearInterval(ticker);
  if (isOver || !all.some(({ spans }) => spans.some(({ outcome }) => outcome === 'running'))) return;
  const received = performance.now();
  ticker = window.setInterval(() => browser.show({ ...shown, nowMs: nowMs + performance.now() - received }), TICK_MS);
}

window.addEventListener('message', ({ data }: MessageEvent<ToView>) => {
  if (data.kind === 'update') applyUpdate(data);
  else if (data.kind === 'edited') details.edited(data.id, data.problem);
  else if (data.kind === 'answer') settle(data.ticket, data.body, data.problem);
  else if (data.kind === 'focus') timeline.root.focus();
  else if (data.call.id === timeline.selected) {
    details.root.inert = false;
    details.show(data.call, last?.stops ?? []);
  }
});
window.addEventListener('focus', focusList);
document.body.append(empty, main);
post({ kind: 'ready' });
