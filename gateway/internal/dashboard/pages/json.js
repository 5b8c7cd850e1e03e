// @ts-check
// Reads JSON that a person typed. Browsers word a slip differently, and some do not say where it is.
import { parse } from "./page.js";

const scalar = /"(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/** Returns the index at which a text stops being JSON. @type {(text: string) => number} */
function slipIn(text) {
  let at = 0;
  /** @type {(pattern: RegExp) => boolean} */
  function take(pattern) {
    while (/[ \t\r\n]/.test(text.charAt(at))) at++;
    pattern.lastIndex = at;
    const found = pattern.test(text);
    if (found) at = pattern.lastIndex;
    return found;
  }
  /** @type {(item: () => boolean, end: RegExp) => boolean} */
  function items(item, end) {
    if (take(end)) return true;
    do {
      if (!item()) return false;
    } while (take(/,/y));
    return take(end);
  }
  const member = () => take(/(?=")/y) && take(scalar) && take(/:/y) && value();
  /** @type {() => boolean} */
  const value = () => (take(/\[/y) ? items(value, /]/y) : take(/\{/y) ? items(member, /}/y) : take(scalar));
  if (value()) take(/$/y);
  return at;
}

/** @type {(text: string) => any} */
export function parseTyped(text) {
  try {
    return parse(text);
  } catch {
    const at = slipIn(text);
    const lines = text.slice(0, at).split("\n");
    const place = `line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
    const found = at < text.length ? `at ${text.slice(at, at + 15).split("\n")[0]}` : "where it ends too soon";
    throw new Error(`This is not JSON: see ${place}, ${found}`);
  }
}
