/** The multi-line box in which a prompt or an answer is changed. */
import { button, element, span } from '../elements';
import type { CallStop } from '../../worker/protocol/call-feed';

export type Field = 'prompt' | 'answer';

export class Editor {
  readonly box: HTMLTextAreaElement;
  readonly root: HTMLElement;
  private readonly problem = element('p', { className: 'problem', role: 'alert' });

  constructor(
    /** The stop at which it was opened. It can be applied at no other. */
    readonly stop: CallStop,
    readonly field: Field,
    private readonly value: string,
    submit: (text: string) => void,
    cancel: () => void,
  ) {
    this.box = element('textarea', { value, ariaLabel: `New ${field}`, spellcheck: false, rows: 4 });
    const apply = (): void => submit(this.box.value);
    const actions = span(
      'actions',
      button('Apply', 'Apply (Ctrl+Enter)', apply, 'primary'),
      button('Cancel', 'Cancel (Escape)', cancel, 'secondary'),
    );
    this.root = element('div', { className: 'editor' }, this.box, this.problem, actions);
    this.root.onkeydown = (event) => {
      const applies = event.key === 'Enter' && (event.ctrlKey || event.metaKey);
      if (event.isComposing || (!applies && event.key !== 'Escape')) return;
      event.preventDefault();
      event.stopPropagation();
      (applies ? apply : cancel)();
    };
  }

  /** Undefined until something has been typed. */
  get typed(): string | undefined {
    return this.box.value === this.value ? undefined : this.box.value;
  }

  /** The typed text stays. */
  refuse(problem: string): void {
    this.problem.textContent = problem;
    this.box.focus();
    this.problem.scrollIntoView({ block: 'nearest' });
  }
}
