import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inKernel } from './support';

interface Comparison {
  counts: Record<string, number>;
  differences: object[];
  changed: boolean;
}

const words = (text: string) => text.trim().split(/\s+/);
const forms = (text: string) => text.trim().split(/\s*;\s+/);

const ATOMS = words(`
  0 1 2 -3 7 2.5 -0.0 True None "" "a" "Oslo" "%s" "{}" "12" b"ab" [] () {} x x x rows numbers many text rows[1]
  person box point day moment price ordered counts queue derived Color.RED Level.HIGH Tag.A range(4) {1,2}`);

/** Each `$` is an operand. */
const FORMS = forms(String.raw`
  $ + $; $ - $; $ * $; $ / $; $ // $; $ % $; $ ** 2; $ << 2; $ | $; $ & $; $ ^ $; -$; ~$; not $; $ and $; $ or $;
  $ == $; $ != $; $ < $; $ >= $; $ < $ <= $; $ == $ in $; $ in $; $ not in $; $ is None; $ if $ else $;
  $[0]; $[-1]; $[len($)]; $[1:]; $[$:$]; $[::-1]; rows[1]["city"]; [$, $]; ($, $); [*$, $]; {$: $}; {**$}; {$, $};
  [$ for x in $]; [x for x in $ if $]; [(x, y) for x in $ for y in $]; [y for x, y in $]; [y for x, *y in $];
  {x: $ for x in $}; {x for x in $}; sum(x for x in $); any($ for x in $); (lambda x: $)($);
  f'''{$}'''; f'''{$!r:>9}'''; format($, "5"); "{0} {0!r}".format($); "%s|%r" % ($, $); "%5d" % $;
  len($); sum($); sum($, $); sorted($); sorted($, key=lambda x: $, reverse=True); min($); max($, $); max($, key=str);
  min($, default=$); all($); abs($); round($); round($, 1); divmod($, $); str($); repr($); int($); float($); bool($);
  list($); tuple($); dict($); set($); list(zip($, $)); list(enumerate($)); list(reversed($)); list(map(str, $));
  list(filter(None, $)); next(iter($), $); isinstance($, (int, str)); type($).__name__; json.dumps($, default=str);
  str($).upper(); str($).split("a"); str($).replace("a", str($)); str($).zfill(6); ",".join($); numbers.count($);
  numbers.index($); rows[0].get($); list(dict($).items()); re.findall(r"\d+", str($)); re.sub("a", "-", str($))`);

const { expression } = fc.letrec<{ expression: string }>((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3, depthSize: 'small' },
    fc.constantFrom(...ATOMS),
    ...[1, 2, 3].map(() =>
      fc.constantFrom(...FORMS).chain((form) => {
        const [first, ...rest] = form.split('$');
        return fc
          .tuple(...rest.map(() => tie('expression')))
          .map((operands) => first + rest.map((after, at) => `(${operands[at]})${after}`).join(''));
      }),
    ),
  ),
}));

test('everyday expressions give the value or the error that CPython gives', () => {
  const sources = readFileSync(join(import.meta.dirname, 'everyday.txt'), 'utf8')
    .trim()
    .split(/\r?\n/);
  const { counts, differences, changed } = inKernel<Comparison>('against_cpython.py', sources);
  expect({ differences, changed }).toEqual({ differences: [], changed: false });
  expect(counts.value + counts.error).toBe(sources.length);
});

test('so do generated ones, and none changes a value', () => {
  const sources = fc
    .sample(expression, { seed: 17, numRuns: 3000 })
    // Before Python 3.12 an f-string can hold neither its own quotes nor a backslash.
    .filter((source) => !/f'''.*(?:f'''|\\)/.test(source))
    .map((source) => `(lambda x: ${source})(2)`);
  const { counts, differences, changed } = inKernel<Comparison>('against_cpython.py', sources);
  expect({ differences, changed }).toEqual({ differences: [], changed: false });
  expect(counts.value).toBeGreaterThan(sources.length / 3);
  expect(counts.budget ?? 0).toBeLessThan(sources.length / 100);
}, 120_000);

test('work that would never end or fill the memory is refused before it is done', () => {
  const sources = forms(String.raw`
    9 ** 9 ** 9; 1 << 10**12; pow(3, 10**9); round(5, -10**9); math.factorial(10**8); int(Decimal("1e999999999"));
    "x" * 10**12; 10**12 * [0]; bytes(10**12); (1).to_bytes(10**12); "a".center(10**12); "a".zfill(10**12);
    "\t".expandtabs(10**9); f"{1:1000000000000}"; "{:{}}".format(1, 10**12); "%*d" % (10**12, 1); "%.999999999f" % 1;
    ("a" * 10**6).replace("a", "b" * 10**6); ("a" * 10**6).join(["b"] * 10**6); re.sub("", "b" * 10**6, "a" * 10**6);
    ("a" * 10**6).translate({97: "b" * 10**6}); json.dumps([1], indent=10**12); str([["a" * 10**6] * 1000] * 1000);
    sum(range(10**12)); [*range(10**12)]; 0.5 in range(10**12); [0 for n in range(10**12)]; sum([many] * 10**5, []);
    max(n for n in range(10**12)); (lambda f: f(f, 60))(lambda f, n: n and f(f, n - 1) + f(f, n - 1));
    re.match("(a+)+$", "a" * 50 + "b"); re.search("(a|aa)*c", "a" * 90); re.fullmatch(r"(\w+\s?)*", text.replace(",", "") * 4 + "!");
    re.search("(.|a)*b", "a" * 50); re.search("a.*a.*a.*a.*b", "a" * 3000); re.search(r"(?=(a*)*b)", "a" * 50)`);
  expect(inKernel<Comparison>('against_cpython.py', sources).counts).toEqual({ budget: sources.length });
}, 120_000);

test('a length, an index, a key or a first match is not paid for by the size of its container', () => {
  const sources = forms(`
    len(index); index[4999]; 7 in index; index.get("a"); index == {}; index is None; bool(index); next(iter(index));
    len(many); many[-1]; many[:2]; many == []; range(10**12)[-1]; 10**11 in range(10**12)`);
  const { counts, differences } = inKernel<Comparison>('against_cpython.py', sources, { steps: 280 });
  expect({ counts, differences }).toEqual({ counts: { value: sources.length }, differences: [] });
});
