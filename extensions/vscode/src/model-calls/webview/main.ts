/** The Model Calls page: keeps what the extension sends, and hands it to the timeline and the details. */
import { Details } from '../../../../../pages/calls/details';
import { Timeline } from '../../../../../pages/calls/timeline';
import { element } from '../../../../../pages/elements';
import type { CallStop, CallSummary, ToView, Update } from '../messages';
import { post } from './post';

/** How often a bar grows while its request is in flight. */
const TICK_MS = 200;

const calls = new Map<number, CallSummary>();
let last: Update | undefined;
let ticker: number | undefined;
let isBrowsing = false;

const details = new Details({
  copy: (text) => post({ kind: 'copy', text }),
  reveal: (id) => post({ kind: 'reveal', id }),
  edit: (id, field, text) => post({ kind: 'edit', id, field, text }),
});
const timeline = new Timeline((id) => {
  select(id);
  post({ kind: isBrowsing ? 'reveal' : 'open', id });
});
// A stop takes the keyboard to the editor, so the keys that move through the list must cause none.
timeline.root.addEventListener('keydown', ({ key }) => (isBrowsing = key !== 'Enter'), { capture: true });
timeline.root.addEventListener('pointerdown', () => (isBrowsing = false), { capture: true });
const empty = element(
  'p',
  { className: 'empty' },
  'Model calls appear here as a Kedi program makes them under the debugger.',
);
const main = element('main', { hidden: true }, timeline.root, details.root);

function select(id: number): void {
  if (id !== timeline.selected) {
    // Until they arrive, the details are another call's.
    details.root.inert = true;
    post({ kind: 'select', id });
  }
  timeline.select(id);
}

function applyUpdate(update: Update): void {
  const { run, stops, firstId, nowMs, isOver } = update;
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
  last = update;

  const all = [...calls.values()];
  main.hidden = all.length === 0;
  empty.hidden = !main.hidden;
  timeline.show(all, stops, nowMs);
  details.showStops(stops);
  if (newStop && !details.isEditing) select(newStop.id);
  else if (timeline.selected === undefined && all[0]) select(all[0].id);

  window.clearInterval(ticker);
  if (isOver || !all.some(({ spans }) => spans.some(({ outcome }) => outcome === 'running'))) return;
  const received = performance.now();
  ticker = window.setInterval(() => timeline.show(all, stops, nowMs + performance.now() - received), TICK_MS);
}

window.addEventListener('message', ({ data }: MessageEvent<ToView>) => {
  if (data.kind === 'update') applyUpdate(data);
  else if (data.kind === 'edited') details.edited(data.id, data.problem);
  else if (data.call.id === timeline.selected) {
    details.root.inert = false;
    details.show(data.call, last?.stops ?? []);
  }
});
document.body.append(empty, main);
post({ kind: 'ready' });
