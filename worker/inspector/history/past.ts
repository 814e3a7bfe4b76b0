/** Builds a moment of the log into a site again, so that whatever reads the present can read the past. */
import { Binding } from '../../interpreter/state/binding';
import { INITIAL_CONFIGURATION } from '../../interpreter/state/configuration';
import type { Lane, Site } from '../../interpreter/state/lane';
import { Activation, Scope } from '../../interpreter/state/scope';
import type { Description } from '../../python/operations';
import { PyObject, type Value } from '../../python/values';
import type { Described } from '../snapshots/describing';
import type { Moment, Outline, Place } from './log';
import { Captured, Copy, type PastValue, type Scalar, type Trail, type Versions } from './versions';

/** A value of the past that is not a plain scalar. It has no object in the kernel, only its description. */
export class PastObject extends PyObject {
  constructor(
    private readonly value: Scalar | Copy,
    private readonly moment: Moment,
    private readonly capture?: Captured['capture'],
  ) {
    super(0, value instanceof Copy ? value.type : '', false);
  }

  /** `describe` is for a scalar that came from a capture. */
  described(describe: (scalar: Scalar) => Described): Described {
    const { value, capture } = this;
    if (!(value instanceof Copy)) return { ...describe(value), capture };
    if (value.json === undefined) return { type: value.type, text: '<not captured>', capture };
    const description = descriptionOf(value.json);
    const mayHaveChanged = description.size !== undefined && value.fragments < this.moment.fragments;
    return { ...description, capture, takenAtLine: mayHaveChanged ? value.line : undefined };
  }
}

/** An object that the program has let go of, in a scope that has ended: by its last copy, if the history took one. */
export function releasedObject({ type, copy }: PyObject): Described {
  return copy === undefined ? { type, text: '<released>' } : descriptionOf(copy);
}

/** `kedi_kernel/copies.py` writes a list of like scalars in a short form. */
function descriptionOf(json: string): Description {
  const copy = JSON.parse(json) as Description | [size: number, type: string, items: string | string[]];
  if (!Array.isArray(copy)) return copy;
  const [size, type, items] = copy;
  const texts = typeof items === 'string' ? items.split(', ') : items;
  return {
    type: 'list',
    size,
    indexed: true,
    children: texts.map((text, at) => [String(at), 'index', { type, text }]),
  };
}

function valueOf(past: PastValue, moment: Moment): Value {
  if (past instanceof Captured) return new PastObject(past.value, moment, past.capture);
  return past instanceof Copy ? new PastObject(past, moment) : past;
}

/** In the order of their declarations. */
function trailsOf({ latest }: Outline): Trail[] {
  const trails: Trail[] = [];
  for (let trail = latest; trail; trail = trail.earlier) trails.push(trail);
  return trails.reverse();
}

export function siteAt(moment: Moment, versions: Versions, lane: Lane): Site {
  const scopes = new Map<Outline, Scope>();
  const siteOf = ({ outline, at }: Place): Site => ({ lane, scope: scopeOf(outline), at });

  function scopeOf(outline: Outline): Scope {
    const known = scopes.get(outline);
    if (known) return known;
    const { frame } = outline;
    const parent = outline.parent && scopeOf(outline.parent);
    const activation =
      parent && outline.parent?.frame === frame
        ? parent.activation
        : new Activation(frame.name, frame.module, parent?.activation, frame.caller && siteOf(frame.caller));
    const scope = new Scope(parent, activation, INITIAL_CONFIGURATION);
    for (const trail of trailsOf(outline)) {
      const past = versions.valueAt(trail, moment.number);
      if (past !== undefined) scope.variables.set(trail.name, new Binding(valueOf(past, moment)));
    }
    scopes.set(outline, scope);
    return scope;
  }
  return siteOf(moment);
}
