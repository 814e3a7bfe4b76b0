type AnyMap<Key, Value> = Pick<Map<Key, Value>, 'get'> & { set(key: Key, value: Value): unknown };

/** The value under `key`, which is made and stored if there is none. */
export function getOrCreate<Key, Value>(
  map: AnyMap<Key, Value>,
  key: Key,
  create: (key: Key) => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create(key)));
  return value;
}

/** Computes once for each object, and keeps the result for as long as that object lives. */
export function memoized<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => getOrCreate(results, key, compute);
}
