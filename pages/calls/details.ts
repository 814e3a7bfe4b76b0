/** All that is known of the selected call. */
import { parseJson } from '../../base/json';
import { button, type Child, element, span } from '../elements';
import type { CallDetails, CallStop } from '../../worker/protocol/call-feed';
import { answerShape } from './answer-shape';
import { CALL_COMMANDS, type CallCommand } from './commands';
import { Editor, type Field } from './editor';
import { exchangeOf } from './exchange';
import { gallery } from './media';
import { type SampleActions, Samples } from './samples';
import { sectionMaker } from './sections';
import { factsOf, nameOf, placeOf } from './words';

/** What the page around the details does for their buttons. */
export interface CallActions {
  copy(text: string): void;
  /** Without it, a call's place is plain text. */
  reveal?(id: number): void;
  /** Needed only by a page that shows stops. */
  edit?(id: number, field: Field, text: string): void;
  sampling?: SampleActions;
  command?(id: number, command: CallCommand): void;
}

export class Details {
  readonly root = element('div', { className: 'details', role: 'region', ariaLabel: 'Selected call' });
  private call: CallDetails | undefined;
  private stop: CallStop | undefined;
  /** By call, so that a look at another call loses nothing typed. */
  private readonly editors = new Map<number, Editor>();
  /** By call: a box that had been typed in when the program went on. */
  private readonly unapplied = new Map<number, Editor>();
  /** By call, from the first time that Try again was chosen. */
  private readonly samples = new Map<number, Samples>();
  private readonly section = sectionMaker((text) => this.actions.copy(text));
  canRestart = false;

  constructor(private readonly actions: CallActions) {}

  private get editor(): Editor | undefined {
    return this.call && this.editors.get(this.call.id);
  }

  get isEditing(): boolean {
    return (
      this.editor !== undefined ||
      (document.hasFocus() && this.root.querySelector(':is(textarea, input):focus') !== null)
    );
  }

  clear(): void {
    this.editors.clear();
    this.unapplied.clear();
    this.samples.clear();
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
    const controls = [...this.root.querySelectorAll<HTMLElement>('button, textarea, input, select')];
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
    const samples = this.samples.get(id);
    samples?.allowTaking(boundary !== undefined);
    const unapplied = this.unapplied.get(id);
    return [
      element('h2', {}, span('title', `Call ${id}: ${nameOf(call)}`), place),
      element('p', { className: 'facts' }, factsOf(call, this.stop).join(' · ')),
      this.toolbarOf(call),
      samples?.root,
      dropped && element('p', {}, dropped),
      this.section('Error', error),
      this.changeable('prompt', prompt, boundary === 'model_input', marked(prompt ?? '', substitutions)),
      ...exchangeOf(call, answer, this.section),
      this.changeable('answer', answer, boundary !== undefined),
      this.section('Original prompt', original),
      unapplied && this.section(`Your ${unapplied.field}, not applied`, unapplied.typed),
      this.section('System message', system),
      this.section('Schema', schema && indented(schema)),
    ];
  }

  private toolbarOf(call: CallDetails): Child {
    const { id, prompt, state, comparison } = call;
    const { actions } = this;
    const canRestart = this.canRestart && state === 'done';
    const offered: Record<CallCommand, boolean> = {
      compareCall: comparison !== undefined,
      restartFresh: canRestart,
      restartKeeping: canRestart,
    };
    const commands = (Object.keys(CALL_COMMANDS) as CallCommand[]).filter((name) => actions.command && offered[name]);
    return element(
      'p',
      { className: 'toolbar' },
      actions.sampling && prompt !== undefined && button('Try again', 'Try again', () => this.openSamples(call)),
      ...commands.map((name) =>
        button(CALL_COMMANDS[name].text, CALL_COMMANDS[name].label, () => actions.command?.(id, name)),
      ),
    );
  }

  private openSamples(call: CallDetails): void {
    const { sampling } = this.actions;
    if (!sampling) return;
    const samples = this.samples.get(call.id) ?? new Samples(call, sampling, (text) => this.actions.copy(text));
    this.samples.set(call.id, samples);
    this.draw();
    samples.focus();
  }

  private changeable(field: Field, text: string | undefined, canEdit: boolean, body?: Child[]): Child {
    const title = field === 'prompt' ? 'Prompt' : 'Answer';
    if (this.editor?.field === field) return element('section', {}, element('h3', {}, title), this.editor.root);
    const open = (): void =>
      this.openEditor(field, text || (field === 'answer' && this.call ? answerShape(this.call) : ''));
    const edit = canEdit && !this.editor && button('Edit', `Edit ${field}`, open);
    if (text !== undefined)
      return this.section(title, text, { body, action: edit, lead: gallery(this.call?.media, field) });
    const hint = element('p', { className: 'facts' }, 'None yet. Give one, and nothing is sent.');
    return edit && element('section', {}, element('h3', {}, span('title', title), edit), hint);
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

function marked(text: string, ranges: [start: number, end: number][] = []): Child[] {
  const parts = ranges.flatMap(([start, end], index) => [
    text.slice(ranges[index - 1]?.[1] ?? 0, start),
    element('mark', { title: 'Substituted value' }, text.slice(start, end)),
  ]);
  return [...parts, text.slice(ranges.at(-1)?.[1] ?? 0)];
}

/** Masking or cutting may have left it no longer JSON. */
function indented(json: string): string {
  return JSON.stringify(parseJson(json), undefined, 2) ?? json;
}
