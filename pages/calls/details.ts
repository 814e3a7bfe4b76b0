/** All that is known of the selected call. */
import { button, type Child, element, span } from '../elements';
import type { AttemptRecord, ToolCallRecord } from '../../worker/protocol/calls';
import type { CallDetails, CallStop } from '../../worker/protocol/call-feed';
import { Editor, type Field } from './editor';
import { factsOf, nameOf, placeOf, timeText, tokensText } from './words';

/** What the page around the details does for their buttons. */
export interface CallActions {
  copy(text: string): void;
  /** Without it, a call's place is plain text. */
  reveal?(id: number): void;
  /** Needed only by a page that shows stops. */
  edit?(id: number, field: Field, text: string): void;
}

export class Details {
  readonly root = element('div', { className: 'details', role: 'region', ariaLabel: 'Selected call' });
  private call: CallDetails | undefined;
  private stop: CallStop | undefined;
  /** By call, so that a look at another call loses nothing typed. */
  private readonly editors = new Map<number, Editor>();
  /** By call: a box that had been typed in when the program went on. */
  private readonly unapplied = new Map<number, Editor>();

  constructor(private readonly actions: CallActions) {}

  private get editor(): Editor | undefined {
    return this.call && this.editors.get(this.call.id);
  }

  get isEditing(): boolean {
    return this.editor !== undefined;
  }

  clear(): void {
    this.editors.clear();
    this.unapplied.clear();
    this.show(undefined, []);
  }

  show(call: CallDetails | undefined, stops: CallStop[]): void {
    if (call?.id !== this.call?.id) this.root.scrollTop = 0;
    this.call = call;
    this.stop = stops.find(({ id }) => id === call?.id);
    this.draw();
  }

  /** Redraws only if this call is concerned, since that clears what the user has selected in its texts. */
  showStops(stops: CallStop[]): void {
    for (const [id, editor] of this.editors) {
      if (stops.some((stop) => stop.id === id && stop.boundary === editor.stop.boundary)) continue;
      this.editors.delete(id);
      if (editor.typed !== undefined) this.unapplied.set(id, editor);
    }
    if (stops.find(({ id }) => id === this.call?.id)?.boundary !== this.stop?.boundary) this.show(this.call, stops);
  }

  edited(id: number, problem: string | undefined): void {
    if (problem !== undefined) return this.editors.get(id)?.refuse(problem);
    this.unapplied.delete(id);
    this.closeEditor(id);
  }

  private draw(): void {
    const focused = this.root.contains(document.activeElement) && document.activeElement?.ariaLabel;
    const parts = this.call ? this.partsOf(this.call) : [];
    this.root.replaceChildren(...parts.filter((part): part is Node => Boolean(part)));
    if (focused) this.focus(focused);
  }

  private focus(label: string): void {
    const controls = [...this.root.querySelectorAll<HTMLElement>('button, textarea')];
    controls.find(({ ariaLabel }) => ariaLabel === label)?.focus({ preventScroll: true });
  }

  private partsOf(call: CallDetails): Child[] {
    const { id, dropped, error, system, prompt, substitutions, schema, attempts = [], changes } = call;
    const boundary = this.stop?.boundary;
    const answer = call.answer ?? (boundary === 'model_rejected' ? attempts.at(-1)?.answer : undefined);
    const original = changes?.find(({ what }) => what === 'prompt')?.original;
    const place = this.actions.reveal
      ? button(placeOf(call), `Go to ${placeOf(call)}`, () => this.actions.reveal?.(id))
      : span('facts', placeOf(call));
    const isPlain = attempts.length === 1 && !attempts[0]?.errors && attempts[0]?.answer === answer;
    const unapplied = this.unapplied.get(id);
    return [
      element('h2', {}, span('title', `Call ${id}: ${nameOf(call)}`), place),
      element('p', { className: 'facts' }, factsOf(call, this.stop).join(' · ')),
      dropped && element('p', {}, dropped),
      this.section('Error', error),
      this.changeable('prompt', prompt, boundary === 'model_input', marked(prompt ?? '', substitutions)),
      this.changeable('answer', answer, boundary !== undefined),
      ...attempts.map(({ reasoning }, at) =>
        this.section(attempts.length > 1 ? `Reasoning in request ${at + 1}` : 'Reasoning', reasoning),
      ),
      this.section('Original prompt', original),
      unapplied && this.section(`Your ${unapplied.field}, not applied`, unapplied.typed),
      ...exchangeOf(call, isPlain).map((part) => this.section(...part)),
      this.section('System message', system),
      this.section('Schema', schema && indented(schema)),
    ];
  }

  private changeable(field: Field, text: string | undefined, canEdit: boolean, body?: Child[]): Child {
    const title = field === 'prompt' ? 'Prompt' : 'Answer';
    if (this.editor?.field === field) return element('section', {}, element('h3', {}, title), this.editor.root);
    const edit = canEdit && !this.editor && button('Edit', `Edit ${field}`, () => this.openEditor(field, text ?? ''));
    if (text !== undefined) return this.section(title, text, { body, action: edit });
    const hint = element('p', { className: 'facts' }, 'None yet. Give one, and nothing is sent.');
    return edit && element('section', {}, element('h3', {}, span('title', title), edit), hint);
  }

  private section(title: string, text: string | undefined, { body, action, facts, problem }: Extras = {}): Child {
    if (text === undefined && !facts) return undefined;
    const copy = text !== undefined && button('Copy', `Copy ${title.toLowerCase()}`, () => this.actions.copy(text));
    const heading = span('title', title, facts && span('facts', facts.filter(Boolean).join(' · ')));
    return element(
      'section',
      { ariaLabel: title },
      element('h3', {}, heading, action, copy),
      text !== undefined && element('pre', {}, ...(body ?? [text])),
      problem && element('p', { className: 'problem' }, problem),
    );
  }

  private openEditor(field: Field, text: string): void {
    const { stop } = this;
    if (!stop) return;
    const submit = (typed: string): void => this.actions.edit?.(stop.id, field, typed);
    const editor = new Editor(stop, field, text, submit, () => this.closeEditor(stop.id));
    this.editors.set(stop.id, editor);
    this.draw();
    editor.box.focus();
    editor.root.scrollIntoView({ block: 'nearest' });
  }

  private closeEditor(id: number): void {
    const field = this.editors.get(id)?.field;
    this.editors.delete(id);
    this.draw();
    this.focus(`Edit ${field}`);
  }
}

interface Extras {
  /** The text, with marks. */
  body?: Child[];
  action?: Child;
  facts?: (string | number | false | undefined)[];
  problem?: string;
}

type Section = [title: string, text: string | undefined, extras: Extras];

/** The requests and the tools between them, in the order in which they began. */
function exchangeOf({ spans, attempts = [], tools = [], state }: CallDetails, isPlain: boolean): Section[] {
  const sections = {
    request: (isPlain ? [] : attempts.map(attemptSection)).values(),
    tool: tools.map((tool) => toolSection(tool, state)).values(),
  };
  return spans.map(({ kind }) => sections[kind].next().value).filter((section) => section !== undefined);
}

function toolSection(
  { name, arguments: given, edits = [], approval, result, error, durationMs }: ToolCallRecord,
  state: CallDetails['state'],
): Section {
  const lines = [
    `${name}(${JSON.stringify(given)})`,
    ...edits.map((edit) => `changed by ${edit.by} to ${JSON.stringify(edit.arguments)}`),
    ...(result === undefined ? [] : [`→ ${result}`]),
  ];
  const decision = approval?.decision !== 'not needed' && approval?.decision;
  const open = state === 'running' ? state : 'unfinished';
  const facts = [durationMs === undefined ? open : timeText(durationMs), decision, decision && approval?.reason];
  return [`Tool ${name}`, lines.join('\n'), { facts, problem: error }];
}

function attemptSection(
  { model, source, status, durationMs, usage, answer, errors }: AttemptRecord,
  at: number,
): Section {
  const time = source === 'live' ? timeText(durationMs) : source;
  const facts = [model, status && `HTTP ${status}`, time, usage && tokensText(usage)];
  return [`Request ${at + 1}`, answer || undefined, { facts, problem: errors?.join('\n') }];
}

function marked(text: string, ranges: [start: number, end: number][] = []): Child[] {
  const parts = ranges.flatMap(([start, end], index) => [
    text.slice(ranges[index - 1]?.[1] ?? 0, start),
    element('mark', { title: 'Substituted value' }, text.slice(start, end)),
  ]);
  return [...parts, text.slice(ranges.at(-1)?.[1] ?? 0)];
}

/** Masking or cutting may have left it no longer JSON. */
function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), undefined, 2);
  } catch {
    return json;
  }
}
