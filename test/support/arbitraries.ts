import fc from 'fast-check';

/** The parts, fixed or generated, with a blank between each two. */
export const joined = (...parts: (fc.Arbitrary<string> | string)[]) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(' '));
