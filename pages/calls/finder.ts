/** The box in which calls are searched for. */
import { element } from '../elements';

const HELP = 'Find: words, /regex/, failed, line:12, model:NAME, tool:NAME';

export class Finder {
  readonly box = element('input', { type: 'search', ariaLabel: 'Find calls', placeholder: HELP, title: HELP });
  readonly problem = element('p', { className: 'problem', role: 'status', hidden: true });

  constructor(
    private readonly find: (query: string) => void,
    toList: () => void,
  ) {
    this.box.spellcheck = false;
    this.box.oninput = () => find(this.box.value);
    this.box.onkeydown = (event) => {
      if (event.isComposing || !['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
      event.preventDefault();
      if (event.key === 'Escape') this.set('');
      toList();
    };
  }

  set(query: string): void {
    this.box.value = query;
    this.find(query);
  }

  tell(problem: string | undefined): void {
    this.problem.hidden = problem === undefined;
    this.problem.textContent = problem ?? '';
  }
}
