import { debugToStop } from './session';
import { fenced, lines } from './source';

/** Stops after binding each name to its Python expression, in order. `prelude` is Python that runs first. */
export function stopWithValues(values: Record<string, string>, prelude: string[] = []) {
  const bindings = Object.entries(values).map(([name, python]) => `[${name}: Any] = \`${python}\``);
  const statements = [...fenced(...prelude), ...bindings, '> show: end'];
  return debugToStop(lines(...statements), { breakpoints: [statements.length] });
}
