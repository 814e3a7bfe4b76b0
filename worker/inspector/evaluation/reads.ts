/** Judges what an expression has read, by the rules that hide values in every view. */
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import {
  hides,
  type Sensitivity,
  sensitivityInPair,
  sensitivityOf,
  sensitivityOfField,
  stronger,
} from '../../../base/sensitivity';
import type { ExpressionReply, Route } from '../../python';

export function touchesSecret({ texts, found }: Pick<ExpressionReply, 'texts' | 'found'>, secrets: Secrets): boolean {
  return (
    found.some(([route, values]) => {
      const sensitivity = sensitivityAt([route]);
      return values.some((value) => hides(sensitivity, value));
    }) || texts.some((text) => text === VALUE_MARKER || secrets.find(text).length > 0)
  );
}

/** Of a value that all these routes lead to. */
export function sensitivityAt(routes: Route[]): Sensitivity {
  return routes
    .map(([start, ...names]) => {
      const first =
        start === 'class'
          ? sensitivityInClass(names.splice(0, 2))
          : start === 'pair'
            ? sensitivityInPair(names.shift())
            : start;
      return names.reduce<Sensitivity>((outer, name) => sensitivityOf(name, outer), first);
    })
    .reduce(stronger, 'none');
}

/** Without a field, it is the object's `__dict__` that may be shown, in which the class's name would be lost. */
function sensitivityInClass([type = '', field]: string[]): Sensitivity {
  if (sensitivityOf(type) !== 'strong') return 'none';
  return field === undefined ? 'weak' : sensitivityOfField(type, field);
}
