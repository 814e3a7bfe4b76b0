import { expect, test } from 'vitest';
import { answerShape } from '../../pages/calls/answer-shape';

const shape = (kind: 'template' | 'raw' | 'claim', schema: object) =>
  JSON.parse(answerShape({ kind, schema: JSON.stringify(schema) }));
const object = (properties: object) => ({ type: 'object', properties });

test('an answer starts with every field of its schema, also where a type holds itself', () => {
  const node = { $ref: '#/$defs/Node' };
  const schema = {
    ...object({
      team: { enum: ['billing', 'refunds'] },
      note: { anyOf: [{ type: 'null' }, { type: 'string' }] },
      node,
    }),
    $defs: { Node: object({ size: { type: 'integer' }, children: { type: 'array', items: node }, parent: node }) },
  };
  expect(shape('template', schema)).toEqual({
    team: 'billing',
    note: '',
    node: { size: 0, children: [], parent: null },
  });
});

test('a lone value has no object around it, and plain text has no shape', () => {
  const wrapped = object({ response: { type: 'array', items: { type: 'number' } } });
  expect(shape('raw', wrapped)).toEqual([0]);
  expect(shape('template', wrapped)).toEqual({ response: [0] });
  expect(shape('claim', object({ response: { type: 'boolean' } }))).toBe(false);
  expect(answerShape({ kind: 'raw' })).toBe('');
  expect(answerShape({ kind: 'template', schema: '{"type": "obj' })).toBe('');
});
