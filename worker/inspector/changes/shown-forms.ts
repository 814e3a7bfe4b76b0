/** Some values are not shown as Python writes them: read as an expression, the date `2024-11-12` would be 2001. */

interface ShownForm {
  /** The names of the classes that are shown so. */
  classes: string[];
  form: RegExp;
  /** The expression that makes the value, given one for the class. */
  source(kind: string, text: string): string;
}

const constructed = (kind: string, text: string): string => `${kind}(${JSON.stringify(text)})`;
const fromIso = (kind: string, text: string): string => constructed(`${kind}.fromisoformat`, text);
const SPAN = /^(?:(-?\d+) days?, )?(\d+):(\d\d):(\d\d)(?:\.(\d{1,6}))?$/;

function span(kind: string, text: string): string {
  const [, days = '0', hours, minutes, seconds, fraction = ''] = SPAN.exec(text) ?? [];
  const whole = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return `${kind}(${Number(days)}, ${whole}, ${Number(fraction.padEnd(6, '0'))})`;
}

const FORMS: ShownForm[] = [
  { classes: ['date', 'datetime', 'Timestamp'], form: /^\d{4}-\d\d-\d\d(?:[ T]\d[\d:.+Z-]+)?$/, source: fromIso },
  { classes: ['time'], form: /^\d\d:\d\d[\d:.+Z-]*$/, source: fromIso },
  { classes: ['timedelta'], form: SPAN, source: span },
  { classes: ['Decimal'], form: /^[+-]?(?:\d+(?:\.\d*)?(?:E[+-]?\d+)?|NaN|Infinity)$/i, source: constructed },
  { classes: ['float'], form: /^(?:-?inf|nan)$/, source: constructed },
  { classes: ['UUID'], form: /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i, source: constructed },
  {
    classes: ['PosixPath', 'WindowsPath', 'PurePosixPath', 'PureWindowsPath'],
    // An expression that divides paths has spaces, quotes or brackets.
    form: /^(?:[/\\~]|[A-Za-z]:\\).*$|^[\p{L}\p{N}_.-]+(?:[/\\][\p{L}\p{N}_.-]+)+$/u,
    source: constructed,
  },
];

/** The expression for a text that has the form in which `target` is shown, and otherwise the text. */
export async function sourceFor(target: string, text: string, classOfTarget: () => Promise<string>): Promise<string> {
  const forms = FORMS.filter(({ form }) => form.test(text));
  const name = forms.length > 0 ? await classOfTarget() : '';
  return forms.find(({ classes }) => classes.includes(name))?.source(`(${target}).__class__`, text) ?? text;
}
