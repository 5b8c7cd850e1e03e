// @ts-check
// Reads JSON without changing it. JSON.parse would turn 1.10 into 1.1, cut the digits of a long number, and put keys such as "2" first.
// Browsers also word a slip differently, and some do not say where it is.

const space = /[ \t\r\n]*/y;
const string = /"[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*)*"/y;
const number = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

// Not every browser has these two parts of JSON yet.
const { rawJSON, isRawJSON } = /** @type {any} */ (JSON);

/** @type {(value: unknown) => value is Record<string, any>} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !isRawJSON?.(value);

/** @type {(text: string) => unknown} */
function exactNumber(text) {
  if (String(Number(text)) === text) return Number(text);
  if (!rawJSON) throw new Error(`This browser is too old to keep the number ${text} as it is.`);
  return rawJSON(text);
}

/** Makes an object whose keys keep the order that they have here. @type {(entries: [string, unknown][]) => Record<string, unknown>} */
export function inOrder(entries) {
  const object = Object.fromEntries(entries);
  const keys = [...new Set(entries.map(([key]) => key))];
  return Object.keys(object).every((key, i) => key === keys[i]) ? object : new Proxy(object, { ownKeys: () => keys });
}

/** @type {(text: string) => any} */
export function parse(text) {
  let at = 0;
  /** Returns what the pattern matches next, or "". @type {(pattern: RegExp) => string} */
  function take(pattern) {
    space.lastIndex = at;
    space.test(text);
    at = pattern.lastIndex = space.lastIndex;
    const found = pattern.exec(text)?.[0] ?? "";
    at += found.length;
    return found;
  }
  /** @type {() => never} */
  function slip() {
    const lines = text.slice(0, at).split("\n");
    const place = `line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
    const found = at < text.length ? `at ${text.slice(at, at + 15).split("\n")[0]}` : "where it ends too soon";
    throw new Error(`This is not JSON: see ${place}, ${found}`);
  }
  /** @type {<Item>(item: () => Item, end: RegExp) => Item[]} */
  function items(item, end) {
    if (take(end)) return [];
    const all = [item()];
    while (take(/,/y)) all.push(item());
    return take(end) ? all : slip();
  }
  /** @type {() => [string, unknown]} */
  function member() {
    const key = take(string) || slip();
    return take(/:/y) ? [JSON.parse(key), value()] : slip();
  }
  /** @type {() => unknown} */
  function value() {
    if (take(/\[/y)) return items(value, /]/y);
    if (take(/\{/y)) return inOrder(items(member, /}/y));
    const digits = take(number);
    return digits ? exactNumber(digits) : JSON.parse(take(string) || take(/true|false|null/y) || slip());
  }
  const result = value();
  take(space);
  return at === text.length ? result : slip();
}

/** @type {(text: string) => any} */
export function parseOrNothing(text) {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}
