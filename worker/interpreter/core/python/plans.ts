/**
 * What is worked out once for each fragment.
 *
 * The kernel keeps no copy of the scopes. Each request carries the variables whose names occur anywhere in the
 * fragment's text, strings included, so its cost does not grow with the program. A fragment that could look at its
 * globals in some other way gets them all.
 */
import { memoized } from '../../../../base/maps';
import type { Program, Python } from '../../../../grammar/tree';
import type { FragmentForm, FragmentPurpose } from '../../../python';
import type { Site } from '../../state';
import type { Forecast } from './forecasts';
import type { CallingFragment } from './inner-calls';
import type { Shortcut } from './shortcuts';

/** Kedi's own names are ASCII, but a Python function may give a query any. */
const IDENTIFIER = /[A-Za-z_\x80-\uffff][\w\x80-\uffff]*/g;
const REFLECTION =
  /\b(?:globals|locals|vars|dir|eval|exec|query|sql|_getframe|currentframe|f_globals|__globals__|decision_info)\b/;

export interface Plan {
  number: number;
  names: string[];
  seesEverything: boolean;
  isCompiled: boolean;
  /** Null if it can have none, and undefined until that is known. */
  shortcut: Shortcut | null | undefined;
  /** Present if that shortcut has calls which may be of procedures. */
  calling: CallingFragment | undefined;
  /** Made at its second trip, unless every fragment is to run in CPython. */
  forecast: Forecast | undefined;
}

const plans = new WeakMap<Python, Plan>();
let planCount = 0;

export function planOf(site: Site, python: Python, purpose: FragmentPurpose): Plan {
  const known = plans.get(python);
  if (known) return known;
  // A fence has lines to stop on.
  const isInline = python.form === 'inline' && python.sourceLine === python.line;
  const mayTakeShortcut = isInline && (purpose === 'value' || purpose === 'effect');
  const plan = {
    number: ++planCount,
    names: [...new Set(python.source.match(IDENTIFIER))],
    seesEverything: REFLECTION.test(python.source) || preludeReflects(site.scope.activation.module.source.program),
    isCompiled: false,
    shortcut: mayTakeShortcut ? undefined : null,
    calling: undefined,
    forecast: undefined,
  };
  plans.set(python, plan);
  return plan;
}

/** Every word of the text that could be a variable's name. Null if it could read others too. */
export function namesIn(text: string): Set<string> | null {
  return REFLECTION.test(text) ? null : new Set(text.match(IDENTIFIER));
}

/** A prelude function that looks at its caller's frame could find any variable there. */
const preludeReflects = memoized(({ prelude }: Program) =>
  /f_globals|decision_info/.test(prelude?.python.source ?? ''),
);

/** What the kernel needs to compile it. */
export function definitionOf(
  python: Python,
  purpose: FragmentPurpose,
): [number, FragmentForm, string, isFence: boolean] {
  const { form, source, line, sourceLine } = python;
  const text = form === 'inline' ? source.trimStart() : source;
  const firstLine = sourceLine + source.slice(0, source.length - text.length).split('\n').length - 1;
  const runAs = purpose === 'effect' ? 'statements' : form === 'inline' ? 'expression' : 'function';
  // A return fence of one line is run as an inline expression, but still has a line of its own.
  return [firstLine, runAs, text, sourceLine > line];
}
