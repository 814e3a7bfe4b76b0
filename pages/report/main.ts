/** A report's page: the run's errors, calls and output, drawn from the JSON that the page holds. */
import type { CallDetails } from '../../worker/protocol/call-feed';
import { matches, parseQuery } from '../../worker/protocol/call-query';
import type { ReportedRun } from '../../worker/protocol/report';
import { CallBrowser } from '../calls/browser';
import { button, type Child, element, span } from '../elements';

const dataOf = <Data>(kind: 'run' | 'call'): Data[] =>
  [...document.querySelectorAll(`script.${kind}`)].map(({ textContent }) => JSON.parse(textContent) as Data);

const [run] = dataOf<ReportedRun>('run') as [ReportedRun];
const calls = new Map(dataOf<CallDetails>('call').map((call) => [call.id, call]));

const all = [...calls.values()];
const browser = new CallBrowser({ copy: (text) => void navigator.clipboard.writeText(text), choose, find });

function find(text: string): void {
  try {
    const query = parseQuery(text);
    const found = text.trim() ? all.filter((call) => matches(query, call)).map(({ id }) => id) : undefined;
    browser.finder.tell(undefined);
    browser.show({ calls: all, found });
  } catch (error) {
    browser.finder.tell((error as Error).message);
  }
}

function select(id: number): void {
  browser.select(id);
  browser.details.show(calls.get(id), []);
}

/** The address then leads a reader to this call. */
function choose(id: number): void {
  select(id);
  history.replaceState(null, '', `#call=${id}`);
}

function selectFirst(): void {
  const asked = Number(/^#call=(\d+)$/.exec(location.hash)?.[1]);
  const failed = all.find(({ state }) => state === 'failed');
  const wanted = [asked, run.errors.at(-1)?.call, failed?.id, ...calls.keys()];
  const id = wanted.find((each) => each !== undefined && calls.has(each));
  if (id !== undefined) select(id);
}

function part(title: string, ...children: Child[]): HTMLElement {
  return element('section', { className: 'part', ariaLabel: title }, element('h2', {}, title), ...children);
}

function errorOf({ title, traceback, call }: ReportedRun['errors'][number]): HTMLElement {
  const link = call !== undefined && calls.has(call) && button(`Call ${call}`, `Show call ${call}`, () => choose(call));
  const heading = element('h3', {}, span('title problem', title), link);
  return element('div', {}, heading, traceback && element('pre', {}, traceback));
}

const none = (text: string): HTMLElement => element('p', { className: 'facts' }, text);
const output = element('pre', { className: 'output', tabIndex: 0 });
for (const { category, text } of run.output) output.append(span(category, text));

document.title = `${run.program} · Kedi run`;
document.body.append(
  element(
    'header',
    {},
    element('h1', {}, run.program),
    element('p', { className: 'facts' }, run.facts.join(' · ')),
    ...run.notes.map((note) => element('p', { className: 'note' }, note)),
  ),
  run.errors.length > 0 ? part(run.errors.length > 1 ? 'Errors' : 'Error', ...run.errors.map(errorOf)) : '',
  part('Calls', calls.size > 0 ? browser.root : none('No model was called.')),
  part('Output', run.output.length > 0 ? output : none('Nothing was printed.')),
);
browser.show({ calls: all });
selectFirst();
window.addEventListener('hashchange', selectFirst);
