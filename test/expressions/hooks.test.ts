import { expect, test } from 'vitest';
import { inKernel } from './support';

const USES = String.raw`
  x.size; x.a; x.name; x.nothing; x.year; x["a"]; x[0]; x[:1]; [1, 2][x]; "ab"[x:]; {"a": 1}[x]; x(); x(1); len(x);
  not x; x or 1; 1 if x else 2; x == x; x != 1; [x] == [1]; 1 < x < 3; x >= x; x in [1, "a"]; 1 in x; "a" in x;
  x in {1}; x in "ab"; x in range(3); x + x; 1 + x; [1] + x; x - x; x * 2; "a" * x; x / 2; 2 ** x; x | x; x & x; -x;
  {"a": 1} | x; {1: 1}.keys() & x; {1: 1}.keys() == x; Decimal(1) == x; Path("a") / x; datetime.datetime.min + x;
  [*x]; {**x}; {x}; {x: 1}; [y for y in x]; [a for a, b in [x]]; [a for (a, *b), c in [(x, 1)]]; (lambda **k: k)(**x);
  f"{x}"; f"{x!r}"; f"{x:.1f}"; f"{[x]}"; "%s" % x; "%d" % (x,); "%(a)s" % x; x % 1; "{0.size}{0[0]}".format(x);
  "{a}".format_map(x); str(x); int(x); float(x); bytes(x); hash(x); abs(x); round(x); round(1.5, x); range(x); dir(x);
  dict(x); dict([x]); set(x); sorted(x); sorted([x, x]); sorted([1], key=x); max(x); min(x, x); sum(x); sum([x]); any(x);
  any([x]); next(x); [*reversed(x)]; [*zip(x)]; [*map(x, [1])]; [*filter(None, [x])]; vars(x); hasattr(x, "size");
  isinstance(x, int); isinstance(1, x); isinstance(x, collections.abc.Sized); issubclass(int, x); type(x).__name__;
  x.copy(); x.get("a"); x.items(); x.upper(); x.count(1); x.isoformat(); x.most_common(); x.union([1]); x.pop();
  x.append(1); x.sort(); x.setdefault("a"); x.with_name("b"); [1].index(x); ",".join(x); ",".join([x]); "a".translate(x);
  "a".replace("a", x); "a".center(x); "a".encode(x); {1}.union(x); json.dumps(x); json.dumps([x], indent=1, default=str);
  json.dumps(1j, default=x); re.sub("a", x, "a"); re.search(x, "a"); re.search("a", x); math.floor(x); Path(x);
  statistics.mean([x]); Counter(x); Decimal(x); datetime.datetime.now(x)`
  .trim()
  .split(/\s*;\s+/);

test("no use of an object runs a hook of the program's, changes a value or advances an iterator", () => {
  const { outcomes, ...rest } = inKernel<{ outcomes: Record<string, number> }>('hooked.py', USES);
  expect(rest).toEqual({ faults: [], changed: false, allocating: ['value', 100_000] });
  // Refusing everything would be safe too.
  expect(outcomes.value).toBeGreaterThan(4000);
}, 120_000);
